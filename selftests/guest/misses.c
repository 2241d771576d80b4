// SPDX-License-Identifier: GPL-2.0-only
/* True TLB misses, with no parameters, on RISC-V. */
#include <sys/mman.h>

#include "lib/fixture.h"

#define PAGES	(1 << 16)
#define READS	1000000

static char *area;

static long map_pages(long unused)
{
	area = mmap(NULL, PAGES * 4096L, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise(area, PAGES * 4096L, MADV_NOHUGEPAGE);
	return madvise(area, PAGES * 4096L, MADV_POPULATE_READ);
}

/* The TLB is flushed before any page is read again, so each read misses, however large it is. */
static long read_pages(long nr)
{
	long sum = 0;

	for (long i = 0; i < nr; i++) {
		if (!(i % PAGES))
			MUST(!mprotect(area, PAGES * 4096L, PROT_NONE) &&
			     !mprotect(area, PAGES * 4096L, PROT_READ));
		sum += __atomic_load_n(&area[i * 7919 % PAGES * 4096], __ATOMIC_RELAXED);
	}
	return sum;
}

TEST_F(module, scattered_reads_miss_and_a_spin_does_not)
{
	__u64 scattered = cgroup_make("scattered"), spinning = cgroup_make("spinning"), misses;
	struct worker reader, spinner;
	const struct tlbwalk_header *before, *after;

	reader = worker_start("scattered");
	spinner = worker_start("spinning");
	ASSERT_EQ(0, worker_do(reader, map_pages, 0));
	load("");
	before = snap();
	EXPECT_STREQ("default", before->set);
	ASSERT_EQ(4, snap_rows(before, TLBWALK_SECTION_EVENTS));
	for (int i = 0; i < 4; i++) {
		const struct tlbwalk_event *event = snap_row(before, TLBWALK_SECTION_EVENTS, i);

		EXPECT_EQ(TLBWALK_EVENT_OK, event->state);
	}

	worker_order(spinner, run_instructions, 200000000);
	worker_do(reader, read_pages, READS);
	worker_result(spinner);
	after = snap();

	/* The kernel's own misses come on top. */
	misses = GAIN(subtree_count, before, after, scattered, "load_tlb_misses");
	TH_LOG("%d reads: %llu misses", READS, misses);
	EXPECT_LE(READS, misses);
	EXPECT_GE(READS + READS / 5, misses);
	EXPECT_EQ(misses, GAIN(process_count, before, after, reader.pid, "load_tlb_misses"));
	EXPECT_GT(READS / 10, GAIN(subtree_count, before, after, scattered, "store_tlb_misses"));
	EXPECT_GT(READS / 10, GAIN(subtree_count, before, after, spinning, "load_tlb_misses"));
	EXPECT_LT(0, GAIN(subtree_count, before, after, spinning, "cycles"));
}

TEST_HARNESS_MAIN
