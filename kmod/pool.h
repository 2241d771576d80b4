/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TLBWALK_POOL_H
#define TLBWALK_POOL_H

#include <linux/spinlock.h>
#include <linux/workqueue.h>

/* The slab allocator costs far less for each object when it handles many at once. */
#define TW_POOL_BATCH	32U

extern raw_spinlock_t tw_track_lock;

/* A capped supply of zeroed objects for probes, which cannot wait for memory */
struct tw_pool {
	struct kmem_cache *cache;
	unsigned int object_size;
	unsigned int max;
	unsigned int reserve_goal;
	struct work_struct refill_work;

	/* Under tw_track_lock */
	void *reserve;
	unsigned int nr_reserve;
	unsigned int nr_used;
	unsigned int nr_taken;
	bool ran_out;

	/* Under tw_harvest_mutex, until the module exits */
	unsigned int nr_freed;
	void *freed[TW_POOL_BATCH];
};

int tw_pool_init(struct tw_pool *pool, const char *name, unsigned int size, unsigned int max,
		 slab_flags_t flags);
void tw_pool_exit(struct tw_pool *pool);

bool tw_pool_grow(struct tw_pool *pool, gfp_t gfp);
void *tw_pool_take(struct tw_pool *pool);
void tw_pool_free(struct tw_pool *pool, void *object);
void tw_pool_flush(struct tw_pool *pool);

/* Call before taking tw_track_lock. */
static inline void tw_pool_prepare(struct tw_pool *pool, gfp_t gfp)
{
	/* One call to track a thread may take an object for its leader too. */
	while (unlikely(READ_ONCE(pool->nr_reserve) < 2) && tw_pool_grow(pool, gfp))
		;
}

bool tw_pool_recovered(struct tw_pool *pool);
unsigned int tw_pool_used(const struct tw_pool *pool);
size_t tw_pool_bytes(const struct tw_pool *pool);

#endif
