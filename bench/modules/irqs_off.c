// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the longest stretch with interrupts off on the CPU that loads it, as the lateness of a
 * fast timer. Distribution kernels have no irqsoff tracer. It can be short by one period.
 */
#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/version.h>

#define PERIOD_NS 10000

static unsigned long longest_ns;
module_param(longest_ns, ulong, 0600);

static struct hrtimer timer;

static enum hrtimer_restart tick(struct hrtimer *self)
{
	unsigned long late = ktime_get() - hrtimer_get_expires(self);

	longest_ns = max(longest_ns, late);
	hrtimer_forward_now(self, PERIOD_NS);
	return HRTIMER_RESTART;
}

static int __init irqs_off_init(void)
{
#if LINUX_VERSION_MAJOR * 100 + LINUX_VERSION_PATCHLEVEL >= 613
	hrtimer_setup(&timer, tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
#else
	hrtimer_init(&timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	timer.function = tick;
#endif
	hrtimer_start(&timer, PERIOD_NS, HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}

static void __exit irqs_off_exit(void)
{
	hrtimer_cancel(&timer);
}

module_init(irqs_off_init);
module_exit(irqs_off_exit);
MODULE_DESCRIPTION("Measures interrupt latency for tlbwalk's benchmark");
MODULE_LICENSE("GPL");
