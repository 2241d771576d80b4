// SPDX-License-Identifier: GPL-2.0-only
/* Linux 6.18 widened the clone flags of task_newtask. */
#include <linux/mm.h>
#include <trace/events/task.h>

void probe(void (*fn)(void *, struct task_struct *, u64))
{
	check_trace_callback_type_task_newtask(fn);
}
