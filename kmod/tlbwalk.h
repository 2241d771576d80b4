/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The model
 *
 * Each CPU has a few pinned counters. When it switches to a thread of another
 * process or cgroup, what they gained is charged to the record of the thread
 * that ran, and to the CPU. Interrupts go to whoever they interrupted.
 *
 * Records and CPUs have two banks of counts. A harvest points the CPUs at the
 * other bank, waits for a grace period, and moves the old one into the totals
 * of processes, cgroups and CPUs. Only a harvest changes totals, so all three
 * always agree. docs/design.md has the invariants.
 *
 * Locks, outermost first:
 *
 *	control_mutex		counting starts, stops or is repaired
 *	tw_harvest_mutex	totals, and the lists that a snapshot is made from
 *	cpu_hotplug_lock
 *	counters_mutex		the events of each CPU, and their coverage
 *	tw_track_lock		pools, hash tables and references; raw, IRQs off
 *
 * The switch path takes none of them.
 */
#ifndef TLBWALK_H
#define TLBWALK_H

#undef pr_fmt
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include "common/env.h"
#include "compat.h"

struct tw_params {
	char *set;
	char *events;
	unsigned int max_threads;
	unsigned int max_cgroups;
	bool processes;
	bool flush_isolated;
	bool guests;
	bool direct_read;
};

extern struct tw_params tw_params;

/* Counts in a row: one for each event of each PMU. Fixed at load. */
extern unsigned int tw_nr_counts;

static inline void tw_add_counts(u64 *to, const u64 *from)
{
	unsigned int i;

	for (i = 0; i < tw_nr_counts; i++)
		to[i] += from[i];
}

/* For loops over rows, where cond_resched() itself would cost as much as a row. */
static inline void tw_cond_resched(void)
{
	if (need_resched())
		cond_resched();
}

#endif
