// SPDX-License-Identifier: GPL-2.0-only
/*
 * A record for each thread, found by the address of its task.
 *
 * A thread that moves to another cgroup gets a new record, so that what it ran
 * up before stays with the old cgroup. The old record is retired, as is that of
 * a task being freed. It is reclaimed once no search can find it, no CPU is
 * running on it, and its banks are empty.
 */
#include "threads.h"

#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "cgroups.h"
#include "charge.h"
#include "harvest.h"
#include "pool.h"
#include "processes.h"

struct tw_thread_table tw_threads __read_mostly;

static struct tw_pool pool;

/* Under tw_track_lock */
static struct tw_thread *just_retired;
static u64 nr_refused;

/* Under tw_harvest_mutex */
static struct tw_thread *retired, **retired_tail = &retired;

static void retire(struct tw_thread *thread)
{
	thread->next_retired = just_retired;
	just_retired = thread;
}

static struct tw_thread *create(const struct task_struct *task, struct tw_cgroup *cgroup)
{
	struct tw_thread *thread = tw_pool_take(&pool);

	if (!thread)
		return NULL;
	thread->task = task;
	thread->cgroup = cgroup;
	cgroup->nr_users++;
	return thread;
}

static void join(struct tw_thread *thread, struct tw_process *process)
{
	thread->process = process;
	process->nr_threads++;
}

/* Threads find their process through its leader's record, which outlives theirs. */
static struct tw_thread *insert(struct task_struct *task, struct tw_cgroup *cgroup)
{
	struct tw_process *process = tw_untracked_process;
	struct tw_thread *thread, *leader;

	if (tw_params.processes && !thread_group_leader(task)) {
		leader = tw_thread_lookup(READ_ONCE(task->group_leader));
		if (!leader)
			return NULL;
		process = leader->process;
	}
	thread = create(task, cgroup);
	if (!thread)
		return NULL;
	if (tw_params.processes && process == tw_untracked_process)
		process = tw_process_create(task);
	join(thread, process ?: tw_untracked_process);
	if (!process) {
		retire(thread);
		return NULL;
	}
	hlist_add_head_rcu(&thread->hash, tw_thread_bucket(task));
	return thread;
}

static struct tw_thread *move(struct tw_thread *old, struct tw_cgroup *cgroup)
{
	struct tw_thread *thread = create(old->task, cgroup);

	if (!thread) {
		/* Its counts from before and after the move will mix, so neither cgroup pays. */
		old->cgroup->nr_users--;
		tw_untracked_cgroup->nr_users++;
		WRITE_ONCE(old->cgroup, tw_untracked_cgroup);
		return NULL;
	}
	join(thread, old->process);
	hlist_replace_rcu(&old->hash, &thread->hash);
	retire(old);
	return thread;
}

/* Returns whether @task has a new record. */
static bool track_locked(struct task_struct *task, const char *new_comm)
{
	/* Read under the lock, so that of two racing probes the later one wins. */
	struct cgroup *cgrp = task_dfl_cgroup(task);
	struct tw_cgroup *cgroup = tw_cgroup_find(cgrp);
	struct tw_thread *old = tw_thread_lookup(task), *thread = old;

	if (!old)
		thread = insert(task, cgroup);
	else if (old->cgroup != cgroup)
		thread = move(old, cgroup);
	if (!thread) {
		WRITE_ONCE(nr_refused, nr_refused + 1);
		thread = old;
	}
	if (thread && tw_params.processes && thread_group_leader(task))
		tw_process_describe(thread->process, new_comm, cgroup_id(cgrp));
	return thread != old;
}

static void prepare(gfp_t gfp)
{
	tw_pool_prepare(&pool, gfp);
	tw_processes_prepare(gfp);
	tw_cgroups_prepare(gfp);
}

/*
 * Brings the record of @task up to date, or makes one. Call under RCU: a task
 * that still has its pid is then freed later, so its address is forgotten
 * before it can be used again.
 */
void tw_thread_track(struct task_struct *task, const char *new_comm)
{
	struct task_struct *leader = READ_ONCE(task->group_leader);
	bool changed, leader_changed = false;
	unsigned long flags;

	RCU_LOCKDEP_WARN(!rcu_read_lock_held(), "tracking a task that may be freed");
	if (!pid_alive(task))
		return;

	prepare(GFP_NOWAIT);
	raw_spin_lock_irqsave(&tw_track_lock, flags);
	if (leader != task && tw_params.processes && !tw_thread_lookup(leader) && pid_alive(leader))
		leader_changed = track_locked(leader, NULL);
	changed = track_locked(task, new_comm);
	raw_spin_unlock_irqrestore(&tw_track_lock, flags);

	if (leader_changed)
		tw_charge_follow(leader);
	if (changed)
		tw_charge_follow(task);
}

void tw_thread_end_process(const struct task_struct *task)
{
	struct tw_thread *thread;
	unsigned long flags;

	raw_spin_lock_irqsave(&tw_track_lock, flags);
	thread = tw_thread_lookup(task);
	if (thread && tw_params.processes)
		tw_process_set_exited(thread->process);
	raw_spin_unlock_irqrestore(&tw_track_lock, flags);
}

void tw_thread_forget(const struct task_struct *task)
{
	struct tw_thread *thread;
	unsigned long flags;

	raw_spin_lock_irqsave(&tw_track_lock, flags);
	thread = tw_thread_lookup(task);
	if (thread) {
		hlist_del_rcu(&thread->hash);
		retire(thread);
	}
	raw_spin_unlock_irqrestore(&tw_track_lock, flags);
}

/* Goes by PID number, as a walk of the task list could not pause. */
void tw_threads_seed(void)
{
	struct pid *pid;
	int nr = 0;

	do {
		struct task_struct *task;

		prepare(GFP_KERNEL | __GFP_NORETRY);
		rcu_read_lock();
		pid = idr_get_next(&init_pid_ns.idr, &nr);
		task = pid_task(pid, PIDTYPE_PID);
		if (task)
			tw_thread_track(task, NULL);
		rcu_read_unlock();
		nr++;
		cond_resched();
	} while (pid);
}

/* Call before the grace period that is to hide these records from every search. */
void tw_threads_collect_retired(void)
{
	lockdep_assert_held(&tw_harvest_mutex);

	raw_spin_lock_irq(&tw_track_lock);
	*retired_tail = just_retired;
	just_retired = NULL;
	raw_spin_unlock_irq(&tw_track_lock);
}

static void release(struct tw_thread *thread)
{
	raw_spin_lock_irq(&tw_track_lock);
	tw_process_put(thread->process);
	thread->cgroup->nr_users--;
	raw_spin_unlock_irq(&tw_track_lock);
	tw_pool_free(&pool, thread);
}

/* Call after that grace period. */
void tw_threads_reclaim(void)
{
	struct tw_thread *thread;

	lockdep_assert_held(&tw_harvest_mutex);

	if (!retired)
		return;
	tw_charge_note_running();
	retired_tail = &retired;
	while ((thread = *retired_tail)) {
		if (tw_charge_was_running(thread) ||
		    READ_ONCE(thread->next_charged[0]) || READ_ONCE(thread->next_charged[1])) {
			retired_tail = &thread->next_retired;
		} else {
			*retired_tail = thread->next_retired;
			release(thread);
		}
		tw_cond_resched();
	}
	tw_pool_flush(&pool);
}

bool tw_threads_recovered(void)
{
	bool processes = tw_processes_recovered();

	return tw_pool_recovered(&pool) || processes;
}

void tw_threads_report(struct tlbwalk_header *header)
{
	header->nr_threads = tw_pool_used(&pool);
	header->max_threads = tw_params.max_threads;
	header->threads_refused = READ_ONCE(nr_refused);
	header->memory_bytes += tw_pool_bytes(&pool) +
				(sizeof(*tw_threads.buckets) << tw_threads.bits);
}

int tw_threads_init(void)
{
	int err;

	tw_threads.bits = order_base_2(tw_params.max_threads) ?: 1;
	tw_threads.buckets = kvcalloc(BIT(tw_threads.bits), sizeof(*tw_threads.buckets),
				      GFP_KERNEL);
	if (!tw_threads.buckets)
		return -ENOMEM;
	err = tw_pool_init(&pool, "tlbwalk_thread", tw_thread_size(), tw_params.max_threads,
			   SLAB_HWCACHE_ALIGN);
	if (err)
		kvfree(tw_threads.buckets);
	return err;
}

static void free_retired(struct tw_thread *thread)
{
	while (thread) {
		struct tw_thread *next = thread->next_retired;

		tw_pool_free(&pool, thread);
		thread = next;
	}
}

/* No probe, flush or worker is left to see a record. */
void tw_threads_exit(void)
{
	struct hlist_node *next;
	struct tw_thread *thread;
	unsigned long i;

	for (i = 0; i < BIT(tw_threads.bits); i++) {
		hlist_for_each_entry_safe(thread, next, &tw_threads.buckets[i], hash)
			tw_pool_free(&pool, thread);
		tw_cond_resched();
	}
	free_retired(just_retired);
	free_retired(retired);
	tw_pool_exit(&pool);
	kvfree(tw_threads.buckets);
}
