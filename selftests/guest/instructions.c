// SPDX-License-Identifier: GPL-2.0-only
/* A real PMU driver, against a loop of known length and against perf, read both ways. */
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "lib/fixture.h"

/* The second takes a general counter where the first may get a fixed one. */
#define EVENTS	"events=instructions:0:1:u,again:0:1:u,cycles:0:0:u"
/* Waiting for the order, and answering it */
#define SLACK	2000

#define EXPECT_ABOUT(expected, seen) do {					\
	__u64 _count = (seen);							\
										\
	EXPECT_LE((expected), _count);						\
	EXPECT_GE((expected) + SLACK + (expected) / 1000000, _count);		\
} while (0)

static void load_reading(bool direct)
{
	const struct tlbwalk_pmu *pmu;

	pin(0, 0);
	load(format(EVENTS " direct_read=%d", direct));
	pmu = snap_row(snap(), TLBWALK_SECTION_PMUS, 0);
	MUST(!!(pmu->flags & TLBWALK_PMU_DIRECT_READ) ==
	     (direct && !strncmp(pmu->name, "armv", 4)));
}

static void check_rivals(struct __test_metadata *_metadata, bool direct)
{
	struct worker one, two;
	const struct tlbwalk_header *before, *after;
	__u64 seen;
	int perf;

	load_reading(direct);
	one = worker_start(NULL);
	two = worker_start(NULL);
	perf = perf_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, one.pid);
	before = snap();
	worker_order(one, run_instructions, 200000000);
	worker_do(two, run_instructions, 70000000);
	worker_result(one);
	usleep(10000);
	after = snap();

	seen = GAIN(process_count, before, after, one.pid, "instructions");
	EXPECT_ABOUT(200000000, seen);
	EXPECT_ABOUT(70000000, GAIN(process_count, before, after, two.pid, "instructions"));
	EXPECT_ABOUT(70000000, GAIN(process_count, before, after, two.pid, "again"));
	EXPECT_GE(seen / 1000, llabs((long long)(seen - perf_count(perf))));
	TH_LOG("200000000 instructions: tlbwalk %llu, perf %llu", seen, perf_count(perf));
}

TEST_F(module, two_processes_direct)
{
	check_rivals(_metadata, true);
}

TEST_F(module, two_processes_driver)
{
	check_rivals(_metadata, false);
}

static int pin_counter(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.pinned = 1,
	};
	int fd = syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);

	MUST(fd >= 0);
	return fd;
}

/* When an older event goes and a new one comes, perf deals the counters out afresh. */
TEST_F(module, moved_to_other_counters)
{
	struct worker worker;
	const struct tlbwalk_header *before;
	int rivals[2];

	pin(0, 0);
	worker = worker_start(NULL);
	rivals[0] = pin_counter();
	rivals[1] = pin_counter();
	load_reading(true);
	before = snap();
	worker_order(worker, run_instructions, 400000000);
	for (int i = 0; i < 20; i++) {
		usleep(5000);
		close(rivals[i % 2]);
		rivals[i % 2] = pin_counter();
	}
	worker_result(worker);
	EXPECT_ABOUT(400000000, GAIN(process_count, before, snap(), worker.pid, "instructions"));
	EXPECT_ABOUT(400000000, GAIN(process_count, before, snap(), worker.pid, "again"));
}

/* With processes=0 and no reader, only overflow interrupts keep up with the counter. */
static void check_wrap(struct __test_metadata *_metadata, bool direct)
{
	const __u64 nr = (1ULL << 32) + 100000000;
	__u64 id = cgroup_make("loop");
	struct worker worker;
	const struct tlbwalk_header *after;

	pin(0, 0);
	worker = worker_start("loop");
	load(format(EVENTS " direct_read=%d processes=0", direct));
	worker_do(worker, run_instructions, nr);
	after = snap();
	EXPECT_ABOUT(nr, subtree_count(after, id, "instructions"));
	EXPECT_ABOUT(nr, subtree_count(after, id, "again"));
	EXPECT_LT(nr / 8, subtree_count(after, id, "cycles"));
}

TEST_F(module, past_32_bits_direct)
{
	check_wrap(_metadata, true);
}

TEST_F(module, past_32_bits_driver)
{
	check_wrap(_metadata, false);
}

TEST_HARNESS_MAIN
