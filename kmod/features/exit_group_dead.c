// SPDX-License-Identifier: GPL-2.0-only
/* Linux 6.16 added group_dead to sched_process_exit. */
#include <linux/mm.h>
#include <trace/events/sched.h>

void probe(void (*fn)(void *, struct task_struct *, bool))
{
	check_trace_callback_type_sched_process_exit(fn);
}
