// SPDX-License-Identifier: GPL-2.0-only
/* Bounded pools: a slab cache behind a reserve that a worker keeps filled. */
#include "tlbwalk.h"

#include <linux/slab.h>

#include "pool.h"
#include "upkeep.h"

#define RESERVE_GOAL	512U
/* Objects handed out before an early harvest looks for some to take back */
#define RECLAIM_PERIOD	8192U

DEFINE_RAW_SPINLOCK(tw_track_lock);

static bool has_room(const struct tw_pool *pool)
{
	return READ_ONCE(pool->nr_used) + READ_ONCE(pool->nr_reserve) < pool->max;
}

static bool grow(struct tw_pool *pool, gfp_t gfp)
{
	unsigned long flags;
	void **object;
	bool fits;

	if (!has_room(pool))
		return false;
	object = kmem_cache_zalloc(pool->cache, gfp | __GFP_NOWARN);
	if (!object)
		return false;

	raw_spin_lock_irqsave(&tw_track_lock, flags);
	fits = has_room(pool);
	if (fits) {
		*object = pool->reserve;
		pool->reserve = object;
		WRITE_ONCE(pool->nr_reserve, pool->nr_reserve + 1);
	}
	raw_spin_unlock_irqrestore(&tw_track_lock, flags);

	if (!fits)
		kmem_cache_free(pool->cache, object);
	return fits;
}

static void refill(struct work_struct *work)
{
	struct tw_pool *pool = container_of(work, struct tw_pool, refill_work);

	/* Attribution is not worth an OOM kill. */
	while (READ_ONCE(pool->nr_reserve) < pool->reserve_goal &&
	       grow(pool, GFP_KERNEL | __GFP_NORETRY))
		cond_resched();
}

/*
 * Call before taking tw_track_lock. It keeps a burst that outruns the worker
 * from going untracked, except in a probe on PREEMPT_RT, where even a
 * non-blocking allocation may sleep.
 */
void tw_pool_prepare(struct tw_pool *pool, gfp_t gfp)
{
	/* One call to track a thread may take an object for its leader too. */
	while (READ_ONCE(pool->nr_reserve) < 2 &&
	       (gfpflags_allow_blocking(gfp) || !IS_ENABLED(CONFIG_PREEMPT_RT)) && grow(pool, gfp))
		;
}

void *tw_pool_take(struct tw_pool *pool)
{
	void **object = pool->reserve;

	lockdep_assert_held(&tw_track_lock);

	if (pool->nr_reserve <= pool->reserve_goal / 2 && has_room(pool) &&
	    !work_pending(&pool->refill_work))
		queue_work(system_unbound_wq, &pool->refill_work);
	if (!object) {
		if (!pool->ran_out)
			tw_upkeep_soon();
		WRITE_ONCE(pool->ran_out, true);
		return NULL;
	}
	if (++pool->nr_taken > min(pool->max / 4, RECLAIM_PERIOD)) {
		pool->nr_taken = 0;
		tw_upkeep_soon();
	}

	pool->reserve = *object;
	*object = NULL;
	WRITE_ONCE(pool->nr_reserve, pool->nr_reserve - 1);
	WRITE_ONCE(pool->nr_used, pool->nr_used + 1);
	return object;
}

void tw_pool_free(struct tw_pool *pool, void *object)
{
	kmem_cache_free(pool->cache, object);

	raw_spin_lock_irq(&tw_track_lock);
	WRITE_ONCE(pool->nr_used, pool->nr_used - 1);
	raw_spin_unlock_irq(&tw_track_lock);
}

/* Refills @pool, and tells once if it can now serve those that it turned away. */
bool tw_pool_recovered(struct tw_pool *pool)
{
	bool recovered;

	refill(&pool->refill_work);

	raw_spin_lock_irq(&tw_track_lock);
	recovered = pool->ran_out && pool->reserve;
	if (recovered)
		WRITE_ONCE(pool->ran_out, false);
	raw_spin_unlock_irq(&tw_track_lock);
	return recovered;
}

unsigned int tw_pool_used(const struct tw_pool *pool)
{
	return READ_ONCE(pool->nr_used);
}

size_t tw_pool_bytes(const struct tw_pool *pool)
{
	return (size_t)(tw_pool_used(pool) + READ_ONCE(pool->nr_reserve)) * pool->object_size;
}

int tw_pool_init(struct tw_pool *pool, const char *name, unsigned int size, unsigned int max,
		 slab_flags_t flags)
{
	pool->cache = kmem_cache_create(name, size, 0, flags, NULL);
	if (!pool->cache)
		return -ENOMEM;
	pool->object_size = flags & SLAB_HWCACHE_ALIGN ? ALIGN(size, cache_line_size()) : size;
	pool->max = max;
	pool->reserve_goal = min(max, RESERVE_GOAL);
	INIT_WORK(&pool->refill_work, refill);
	refill(&pool->refill_work);
	return 0;
}

void tw_pool_exit(struct tw_pool *pool)
{
	cancel_work_sync(&pool->refill_work);
	while (pool->reserve) {
		void **object = pool->reserve;

		pool->reserve = *object;
		kmem_cache_free(pool->cache, object);
	}
	WARN_ON_ONCE(pool->nr_used);
	kmem_cache_destroy(pool->cache);
}
