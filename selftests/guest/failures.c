// SPDX-License-Identifier: GPL-2.0-only
/* Fails each allocation that the module causes, in turn. Needs a kernel with fault injection. */
#include <errno.h>
#include <fcntl.h>

#include "lib/fixture.h"
#include "lib/leaks.h"

/* Small caps mean small reserves, which are the same allocation over and over. */
#define SMALL		FAULTS " max_threads=4 max_cgroups=4"
#define MODULES_START	"0xffffffffa0000000"
#define MODULES_END	"0xffffffffff000000"

static void aim(const char *kind)
{
	write_text(format("/sys/kernel/debug/%s/require-start", kind), MODULES_START);
	write_text(format("/sys/kernel/debug/%s/require-end", kind), MODULES_END);
	write_text(format("/sys/kernel/debug/%s/stacktrace-depth", kind), "32");
	write_text(format("/sys/kernel/debug/%s/verbose", kind), "0");
	write_text(format("/sys/kernel/debug/%s/times", kind), "-1");
}

/* When this function of the kernel's fails, it leaks a name by itself. */
static void spare_sysfs_slab_add(void)
{
	char *symbols = read_text("/proc/kallsyms", NULL);
	char *name = strstr(symbols, " t sysfs_slab_add\n");

	MUST(name);
	write_text("/sys/kernel/debug/failslab/reject-start", format("0x%.16s", name - 16));
	write_text("/sys/kernel/debug/failslab/reject-end",
		   format("0x%.16s", strchr(name, '\n') + 1));
}

static void aim_at_modules(void)
{
	spare_sysfs_slab_add();
	aim("failslab");
	aim("fail_page_alloc");
	aim("fail_usercopy");
	write_text("/sys/kernel/debug/failslab/ignore-gfp-wait", "N");
	write_text("/sys/kernel/debug/fail_page_alloc/ignore-gfp-wait", "N");
	write_text("/sys/kernel/debug/fail_page_alloc/min-order", "0");
	write_text("/sys/kernel/debug/fail_page_alloc/ignore-gfp-highmem", "N");
}

/* Runs @step with its @nth allocation failing. Returns false once it has no such allocation. */
static bool fail_nth(int nth, int (*step)(void), int *error)
{
	int fd = open("/proc/thread-self/fail-nth", O_RDWR);
	char *number = format("%d", nth), left[16] = {};

	MUST(write(fd, number, strlen(number)) > 0);
	*error = step();
	MUST(pread(fd, left, sizeof(left) - 1, 0) > 0 && write(fd, "0", 1) == 1);
	close(fd);
	return !atoi(left);
}

static int load_small(void)
{
	return try_load(SMALL);
}

static bool counts_again(struct worker worker)
{
	const struct tlbwalk_header *before = snap();

	worker_do(worker, cause_faults, 500);
	return GAIN(host_count, before, snap(), "faults") >= 500;
}

TEST_F_TIMEOUT(module, at_load, 1800)
{
	struct worker worker = worker_start(NULL);
	int nth, error, nr_failed = 0;

	aim_at_modules();
	for (nth = 1; fail_nth(nth, load_small, &error); nth++) {
		if (error) {
			nr_failed++;
		} else {
			ASSERT_TRUE(EVENTUALLY(counts_again(worker)));
			unload();
		}
		ASSERT_TRUE(is_gone());
	}
	TH_LOG("%d allocations failed in turn; %d of them failed the load", nth - 1, nr_failed);
	EXPECT_LT(20, nr_failed);
	unload();
	EXPECT_FALSE(kernel_leaked());
}

static int read_all(const char *path)
{
	int fd = open(path, O_RDONLY), error;
	char buffer[4096];
	ssize_t got;

	if (fd < 0)
		return errno;
	while ((got = read(fd, buffer, sizeof(buffer))) > 0)
		;
	error = got ? errno : 0;
	close(fd);
	return error;
}

static int use_everything(void)
{
	/* Holds the spare buffer, so that the reads need their own. */
	int held = open(DEBUGFS "summary", O_RDONLY), error = held < 0 ? errno : 0;

	error = error ?: read_all(TLBWALK_DEVICE) ?: read_all(DEBUGFS "cgroups") ?:
		try_write(SYSFS "enabled", "0") ?: try_write(SYSFS "enabled", "1");
	close(held);
	return error;
}

TEST_F_TIMEOUT(module, when_read_and_switched, 1800)
{
	struct worker worker = worker_start(NULL);
	int nth, error, nr_failed = 0;

	aim_at_modules();
	load(FAULTS);
	for (nth = 1; fail_nth(nth, use_everything, &error); nth++) {
		ASSERT_TRUE(!error || error == ENOMEM || error == EFAULT);
		nr_failed += !!error;
		write_text(SYSFS "enabled", "1");
		ASSERT_TRUE(EVENTUALLY(counts_again(worker)));
	}
	TH_LOG("%d allocations failed in turn; %d of them gave an error", nth - 1, nr_failed);
	EXPECT_LT(2, nr_failed);
	unload();
	EXPECT_FALSE(kernel_leaked());
}

static long fork_some(long nr)
{
	while (nr--)
		if (!fork())
			_exit(0);
	while (wait(NULL) > 0)
		;
	return 0;
}

TEST_F(module, with_no_memory_for_records)
{
	struct worker parent = worker_start(NULL), late;
	const struct tlbwalk_header *before, *after;
	__u64 id;

	aim_at_modules();
	load(FAULTS);
	write_text("/sys/kernel/debug/failslab/cache-filter", "Y");
	write_text("/sys/kernel/slab/tlbwalk_thread/failslab", "1");
	write_text("/sys/kernel/slab/tlbwalk_cgroup/failslab", "1");
	write_text("/sys/kernel/debug/failslab/probability", "100");
	worker_do(parent, fork_some, 600);
	for (int i = 0; i < 600; i++)
		cgroup_make(format("%d", i));
	id = cgroup_make("late");
	late = worker_start("late");
	before = snap();
	worker_do(late, cause_faults, 250);
	after = snap();
	write_text("/sys/kernel/debug/failslab/probability", "0");
	write_text("/sys/kernel/debug/failslab/cache-filter", "N");

	EXPECT_EQ(250, GAIN(stand_in_count, before, after, TLBWALK_PROCESS_UNTRACKED, "faults"));
	EXPECT_LT(0, after->threads_refused);
	EXPECT_LT(0, after->cgroups_refused);
	ASSERT_TRUE(EVENTUALLY(snap_process(snap(), late.pid) && snap_cgroup(snap(), id)));
	EXPECT_TRUE(EVENTUALLY(!worker_do(late, cause_faults, 1) &&
			       subtree_count(snap(), id, "faults")));
}

TEST_HARNESS_MAIN
