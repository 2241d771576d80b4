// SPDX-License-Identifier: GPL-2.0-only
/* Linux 5.18 added prev_state to sched_switch. */
#include <linux/mm.h>
#include <trace/events/sched.h>

void probe(void (*fn)(void *, bool, struct task_struct *, struct task_struct *, unsigned int))
{
	check_trace_callback_type_sched_switch(fn);
}
