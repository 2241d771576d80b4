// SPDX-License-Identifier: GPL-2.0-only
/* The one worker: it reclaims records, tracks what was turned away, and repairs counters. */
#include "tlbwalk.h"

#include <linux/workqueue.h>

#include "cgroups.h"
#include "control.h"
#include "harvest.h"
#include "snapshot.h"
#include "threads.h"
#include "upkeep.h"

#define PERIOD		(2 * HZ)
/* Searches start at least this many times their length apart. */
#define SEARCH_REST	20

static void upkeep(struct work_struct *work);

static DECLARE_DELAYED_WORK(upkeep_work, upkeep);
static DEFINE_RAW_SPINLOCK(upkeep_lock);
static bool upkeep_on;

/* Probes call this, so nothing but a raw lock will do. */
static void schedule_upkeep(unsigned long delay)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&upkeep_lock, flags);
	if (upkeep_on && delay)
		queue_delayed_work(system_unbound_wq, &upkeep_work, delay);
	else if (upkeep_on)
		mod_delayed_work(system_unbound_wq, &upkeep_work, 0);
	raw_spin_unlock_irqrestore(&upkeep_lock, flags);
}

/* A host that stays over a cap always has some to look for, so the search is rationed. */
static void track_the_refused(void)
{
	static bool cgroups, threads;
	static u64 not_before_ns;
	u64 start_ns;

	cgroups |= tw_cgroups_recovered();
	threads |= tw_threads_recovered() || cgroups;
	start_ns = ktime_get_ns();
	if (!threads || start_ns < not_before_ns)
		return;

	if (cgroups)
		tw_cgroups_seed();
	tw_threads_seed();
	cgroups = false;
	threads = false;
	not_before_ns = start_ns + (ktime_get_ns() - start_ns) * SEARCH_REST;
}

static void upkeep(struct work_struct *work)
{
	tw_control_repair();
	tw_harvest_reclaim();
	tw_snapshot_trim();
	track_the_refused();
	schedule_upkeep(PERIOD);
}

void tw_upkeep_soon(void)
{
	schedule_upkeep(0);
}

static void allow_upkeep(bool on)
{
	raw_spin_lock_irq(&upkeep_lock);
	upkeep_on = on;
	raw_spin_unlock_irq(&upkeep_lock);
}

int tw_upkeep_start(void)
{
	allow_upkeep(true);
	tw_upkeep_soon();
	return 0;
}

void tw_upkeep_stop(void)
{
	allow_upkeep(false);
	cancel_delayed_work_sync(&upkeep_work);
}
