// SPDX-License-Identifier: GPL-2.0-only
/* Moving what the CPUs have charged into the totals. */
#include "harvest.h"

#include "cgroups.h"
#include "charge.h"
#include "counters.h"
#include "processes.h"
#include "stuck.h"

DEFINE_MUTEX(tw_harvest_mutex);
DEFINE_PER_CPU(struct tw_cpu_totals, tw_cpu_totals);
struct tw_host tw_host;

static unsigned long nr_harvests;
static bool last_was_for_reader;

static void fold_thread(struct tw_thread *thread, unsigned int bank)
{
	u64 *process = thread->process->counts, *cgroup = READ_ONCE(thread->cgroup)->counts;
	unsigned int i, nr = tw_nr_counts;

	for (i = 0; i < nr; i++) {
		u64 count = thread->counts[i][bank];

		process[i] += count;
		cgroup[i] += count;
		thread->counts[i][bank] = 0;
	}
}

/* Visits only the threads that ran, however many sleep. */
static void fold_cpu(unsigned int nr, unsigned int bank)
{
	struct tw_cpu_totals *totals = per_cpu_ptr(&tw_cpu_totals, nr);
	struct tw_cpu *cpu = per_cpu_ptr(&tw_cpus, nr);
	struct tw_thread *thread, *next;
	unsigned int i;

	for (thread = cpu->charged[bank]; thread; thread = next == thread ? NULL : next) {
		next = thread->next_charged[bank];
		WRITE_ONCE(thread->next_charged[bank], NULL);
		fold_thread(thread, bank);
		tw_cond_resched();
	}
	cpu->charged[bank] = NULL;

	for (i = 0; i < TLBWALK_MAX_EVENTS; i++) {
		u64 count = cpu->slot[i].count[bank];

		if (!count)
			continue;
		totals->count[i] += count;
		tw_host.counts[READ_ONCE(cpu->first_count) + i] += count;
		cpu->slot[i].count[bank] = 0;
	}
}

static void harvest(void)
{
	unsigned int bank, cpu;

	lockdep_assert_held(&tw_harvest_mutex);

	tw_threads_collect_retired();
	bank = tw_charge_flip();
	/* Not expedited: that would interrupt idle and isolated CPUs. */
	synchronize_rcu();

	for_each_possible_cpu(cpu)
		fold_cpu(cpu, bank);
	tw_threads_reclaim();
	tw_processes_update();
	tw_cgroups_update();
}

static bool is_busy(unsigned int nr)
{
	const struct tw_cpu *cpu = per_cpu_ptr(&tw_cpus, nr);

	return READ_ONCE(cpu->running) != cpu->idle;
}

static bool should_flush(int cpu, void *unused)
{
	bool left_alone = tw_cpu_is_isolated(cpu) && !tw_params.flush_isolated &&
			  cpu != smp_processor_id();

	return is_busy(cpu) && !left_alone;
}

static void describe_cpu(unsigned int nr, unsigned long flushed_at)
{
	struct tw_cpu_totals *totals = per_cpu_ptr(&tw_cpu_totals, nr);
	unsigned long charged_at = READ_ONCE(per_cpu(tw_cpus, nr).charged_at);
	struct tlbwalk_cpu *row = &totals->row;

	totals->has_row = tw_counters_describe_cpu(nr, row);
	row->age_ns = time_before(charged_at, flushed_at) ?
		      jiffies64_to_nsecs(flushed_at - charged_at) : 0;
	if (!tw_cpu_is_isolated(nr))
		return;
	row->flags |= TLBWALK_CPU_ISOLATED;
	if (row->age_ns && is_busy(nr) && !tw_params.flush_isolated)
		row->flags |= TLBWALK_CPU_STALE;
}

static void harvest_for_reader(void)
{
	unsigned long flushed_at = jiffies;
	unsigned int cpu;

	/* Only a CPU itself can read its counters, and its task may never leave it. */
	on_each_cpu_cond(should_flush, tw_charge_flush, NULL, true);
	tw_host.time_ns = ktime_get_ns();
	tw_host.realtime_ns = ktime_get_real_ns();
	tw_counters_describe(tw_host.pmus, tw_host.events);
	for_each_possible_cpu(cpu)
		describe_cpu(cpu, flushed_at);

	harvest();
	tw_stuck_update();
}

/* Returns 0 with tw_harvest_mutex held, and totals that are no older than the call. */
int tw_harvest_begin_read(void)
{
	unsigned long before_us = READ_ONCE(nr_harvests);

	if (mutex_lock_killable(&tw_harvest_mutex))
		return -EINTR;
	/* Readers that queue up share the first harvest that begins after they came. */
	if (nr_harvests == before_us || !last_was_for_reader) {
		WRITE_ONCE(nr_harvests, nr_harvests + 1);
		last_was_for_reader = true;
		harvest_for_reader();
	}
	return 0;
}

void tw_harvest_end_read(void)
{
	mutex_unlock(&tw_harvest_mutex);
}

/* Takes back the records of what has gone. Interrupts no CPU. */
void tw_harvest_reclaim(void)
{
	mutex_lock(&tw_harvest_mutex);
	last_was_for_reader = false;
	harvest();
	mutex_unlock(&tw_harvest_mutex);
}
