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

static unsigned int room(const struct tw_pool *pool)
{
	unsigned int held = READ_ONCE(pool->nr_used) + READ_ONCE(pool->nr_reserve);

	return pool->max - min(held, pool->max);
}

/* Puts new objects in the reserve, and frees those for which there is no room by now. */
static void stock(struct tw_pool *pool, void **objects, unsigned int nr)
{
	unsigned long flags;
	unsigned int kept, i;

	raw_spin_lock_irqsave(&tw_track_lock, flags);
	kept = min(nr, room(pool));
	for (i = 0; i < kept; i++) {
		*(void **)objects[i] = pool->reserve;
		pool->reserve = objects[i];
	}
	WRITE_ONCE(pool->nr_reserve, pool->nr_reserve + kept);
	raw_spin_unlock_irqrestore(&tw_track_lock, flags);

	for (; i < nr; i++)
		kmem_cache_free(pool->cache, objects[i]);
}

static void refill(struct work_struct *work)
{
	struct tw_pool *pool = container_of(work, struct tw_pool, refill_work);
	/* Attribution is not worth an OOM kill. */
	const gfp_t gfp = GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN | __GFP_ZERO;
	void *objects[TW_POOL_BATCH];

	while (READ_ONCE(pool->nr_reserve) < pool->reserve_goal) {
		unsigned int nr = min(room(pool), TW_POOL_BATCH);

		if (!nr || !kmem_cache_alloc_bulk(pool->cache, gfp, nr, objects))
			return;
		stock(pool, objects, nr);
		cond_resched();
	}
}

/*
 * Keeps a burst that outruns the worker from going untracked, except in a probe
 * on PREEMPT_RT, where even a non-blocking allocation may sleep.
 */
bool tw_pool_grow(struct tw_pool *pool, gfp_t gfp)
{
	void *object;

	if (!room(pool) || (IS_ENABLED(CONFIG_PREEMPT_RT) && !gfpflags_allow_blocking(gfp)))
		return false;
	object = kmem_cache_zalloc(pool->cache, gfp | __GFP_NOWARN);
	if (object)
		stock(pool, &object, 1);
	return object;
}

void *tw_pool_take(struct tw_pool *pool)
{
	void **object = pool->reserve;

	lockdep_assert_held(&tw_track_lock);

	if (pool->nr_reserve <= pool->reserve_goal / 2 && room(pool) &&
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

/* Only now do the objects given to tw_pool_free() stop counting as used. */
void tw_pool_flush(struct tw_pool *pool)
{
	if (!pool->nr_freed)
		return;
	kmem_cache_free_bulk(pool->cache, pool->nr_freed, pool->freed);

	raw_spin_lock_irq(&tw_track_lock);
	WRITE_ONCE(pool->nr_used, pool->nr_used - pool->nr_freed);
	raw_spin_unlock_irq(&tw_track_lock);
	pool->nr_freed = 0;
	cond_resched();
}

/* May sleep. */
void tw_pool_free(struct tw_pool *pool, void *object)
{
	pool->freed[pool->nr_freed++] = object;
	if (pool->nr_freed == TW_POOL_BATCH)
		tw_pool_flush(pool);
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
	tw_pool_flush(pool);
	while (pool->reserve) {
		void **object = pool->reserve;

		pool->reserve = *object;
		kmem_cache_free(pool->cache, object);
	}
	WARN_ON_ONCE(pool->nr_used);
	kmem_cache_destroy(pool->cache);
}
