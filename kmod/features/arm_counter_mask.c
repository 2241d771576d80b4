// SPDX-License-Identifier: GPL-2.0-only
/* Linux 6.12 gave the Arm driver a mask of counters, and the hardware's numbers for them. */
#include <linux/perf/arm_pmu.h>

const void *probe(const struct arm_pmu *pmu)
{
	return pmu->cntr_mask;
}
