// SPDX-License-Identifier: GPL-2.0-only
/* Linux 5.18 turned the housekeeping flags into types. */
#include <linux/sched/isolation.h>

int probe(void)
{
	return HK_TYPE_DOMAIN;
}
