// SPDX-License-Identifier: GPL-2.0-only
/*
 * The least that a monitor built on the PMU driver can cost: a sched_switch probe that reads
 * its counters and does nothing with them. With counters=0, the cost of the tracepoint itself;
 * with moves=1 as well, that of the tracepoint of a move between cgroups.
 */
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/tracepoint.h>

#define MAX_COUNTERS 4

static unsigned int counters = MAX_COUNTERS;
module_param(counters, uint, 0);
static bool moves;
module_param(moves, bool, 0);

struct floor_cpu {
	struct perf_event *event[MAX_COUNTERS];
	u64 sum;
};

static DEFINE_PER_CPU(struct floor_cpu, floor_cpus);
static struct tracepoint *hooked;
static void *probe;

static void ignore_switch(void *data, bool preempt, struct task_struct *prev,
			  struct task_struct *next, unsigned int prev_state)
{
}

static void ignore_move(void *data, struct cgroup *cgrp, const char *path,
			struct task_struct *task, bool threadgroup)
{
}

static void read_counters(void *data, bool preempt, struct task_struct *prev,
			  struct task_struct *next, unsigned int prev_state)
{
	struct floor_cpu *cpu = this_cpu_ptr(&floor_cpus);
	unsigned int i;

	for (i = 0; i < counters; i++) {
		struct perf_event *event = cpu->event[i];

		if (!event || event->state != PERF_EVENT_STATE_ACTIVE)
			continue;
		event->pmu->read(event);
		cpu->sum += local64_read(&event->count);
	}
}

static void find_tracepoint(struct tracepoint *tracepoint, void *unused)
{
	if (!strcmp(tracepoint->name, moves ? "cgroup_attach_task" : "sched_switch"))
		hooked = tracepoint;
}

static void release_counters(void)
{
	unsigned int cpu, i;

	for_each_possible_cpu(cpu)
		for (i = 0; i < counters; i++)
			if (per_cpu(floor_cpus, cpu).event[i])
				perf_event_release_kernel(per_cpu(floor_cpus, cpu).event[i]);
}

static int create_counters(unsigned int cpu)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .pinned = 1 };
	unsigned int i;

	for (i = 0; i < counters; i++) {
		struct perf_event *event;

		attr.config = i ? PERF_COUNT_HW_INSTRUCTIONS : PERF_COUNT_HW_CPU_CYCLES;
		event = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
		if (IS_ERR(event))
			return PTR_ERR(event);
		per_cpu(floor_cpus, cpu).event[i] = event;
		if (event->state != PERF_EVENT_STATE_ACTIVE)
			return -EBUSY;
	}
	return 0;
}

static int __init floor_init(void)
{
	unsigned int cpu;
	int err = 0;

	for_each_kernel_tracepoint(find_tracepoint, NULL);
	if (!hooked || counters > MAX_COUNTERS)
		return -EINVAL;
	probe = counters ? read_counters : ignore_switch;
	if (moves)
		probe = ignore_move;
	for_each_online_cpu(cpu)
		err = err ?: create_counters(cpu);
	err = err ?: tracepoint_probe_register(hooked, probe, NULL);
	if (err)
		release_counters();
	return err;
}

static void __exit floor_exit(void)
{
	tracepoint_probe_unregister(hooked, probe, NULL);
	tracepoint_synchronize_unregister();
	release_counters();
}

module_init(floor_init);
module_exit(floor_exit);
MODULE_DESCRIPTION("The floor of tlbwalk's benchmark");
MODULE_LICENSE("GPL");
