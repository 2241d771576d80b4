// SPDX-License-Identifier: GPL-2.0-only
/* Past each limit, attribution may suffer, visibly; totals and memory may not. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "lib/fixture.h"

static void *wait_for_ever(void *unused)
{
	for (;;)
		pause();
	return NULL;
}

static long start_threads(long nr)
{
	pthread_attr_t attr;
	pthread_t thread;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, 128 << 10);
	while (nr--)
		MUST(!pthread_create(&thread, &attr, wait_for_ever, NULL));
	return 0;
}

TEST_F(module, too_many_threads)
{
	struct worker crowd, late;
	const struct tlbwalk_header *before, *after;
	unsigned int cap;

	load(FAULTS);
	cap = snap()->nr_threads + 30;
	load(format(FAULTS " max_threads=%u", cap));
	crowd = worker_start(NULL);
	worker_do(crowd, start_threads, 100);
	late = worker_start(NULL);
	before = snap();
	worker_do(late, cause_faults, 1234);
	after = snap();
	EXPECT_EQ(NULL, snap_process(after, late.pid));
	EXPECT_EQ(1234, GAIN(stand_in_count, before, after, TLBWALK_PROCESS_UNTRACKED, "faults"));
	EXPECT_EQ(1234, GAIN(subtree_count, before, after, 0, "faults"));
	EXPECT_LT(0, after->threads_refused);
	EXPECT_GE(cap, after->nr_threads);
	EXPECT_EQ(NULL, strstr(read_text(DEBUGFS "summary", NULL), "untracked_threads  0\n"));
	EXPECT_NE(NULL, strstr(read_text(DEBUGFS "cgroups", NULL), " [untracked]\n"));

	/* When there is room again, it is picked up. */
	worker_stop(crowd);
	ASSERT_TRUE(EVENTUALLY(snap_process(snap(), late.pid)));
	worker_do(late, cause_faults, 55);
	EXPECT_EQ(55, process_count(snap(), late.pid, "faults"));
}

/* The move finds no record, and must not go on charging the cgroup that was left. */
TEST_F(module, a_move_at_the_thread_cap)
{
	__u64 from = cgroup_make("from"), to = cgroup_make("to");
	struct worker mover = worker_start("from"), crowd = worker_start(NULL);

	load(FAULTS);
	load(format(FAULTS " max_threads=%u", snap()->nr_threads + 30));
	worker_do(crowd, start_threads, 100);
	cgroup_enter("to", mover.pid);
	worker_do(mover, cause_faults, 600);
	EXPECT_EQ(0, subtree_count(snap(), from, "faults"));
	EXPECT_EQ(600, process_count(snap(), mover.pid, "faults"));
	EXPECT_LE(600, subtree_count(snap(), 0, "faults") + subtree_count(snap(), to, "faults"));

	worker_stop(crowd);
	EXPECT_TRUE(EVENTUALLY(!worker_do(mover, cause_faults, 1) &&
			       subtree_count(snap(), to, "faults")));
}

TEST_F(module, too_many_cgroups)
{
	struct worker worker;
	const struct tlbwalk_header *before, *after;
	unsigned int cap;
	__u64 late;

	load(FAULTS);
	cap = snap()->nr_cgroups + 2;
	load(format(FAULTS " max_cgroups=%u", cap));
	cgroup_make("first");
	cgroup_make("second");
	late = cgroup_make("late");
	worker = worker_start("late");
	before = snap();
	worker_do(worker, cause_faults, 321);
	after = snap();
	EXPECT_EQ(NULL, snap_cgroup(after, late));
	EXPECT_EQ(321, GAIN(subtree_count, before, after, 0, "faults"));
	EXPECT_EQ(321, GAIN(process_count, before, after, worker.pid, "faults"));
	EXPECT_LT(0, after->cgroups_refused);
	EXPECT_EQ(cap, after->nr_cgroups);

	cgroup_remove("first");
	EXPECT_TRUE(EVENTUALLY(!worker_do(worker, cause_faults, 1) && snap_cgroup(snap(), late) &&
			       subtree_count(snap(), late, "faults")));
}

/* More than the reserve holds, at once, with interrupts off */
TEST_F(module, moving_a_crowd)
{
	__u64 to = cgroup_make("to");
	struct worker last = worker_channel(), crowd;

	load(FAULTS);
	crowd = worker_start(NULL);
	last = worker_add_thread(crowd, last);
	worker_do(crowd, start_threads, 700);
	cgroup_enter("to", crowd.pid);
	if (access("/sys/kernel/realtime", F_OK))
		EXPECT_EQ(0, snap()->threads_refused);
	EXPECT_TRUE(EVENTUALLY(!worker_do(last, cause_faults, 1) &&
			       subtree_count(snap(), to, "faults")));
}

/* Goes down a chain of cgroups called @name, making them, and returns the last one's id. */
static __u64 descend(const char *name, int levels)
{
	struct stat status;

	while (levels--)
		MUST(!mkdir(name, 0755) && !chdir(name));
	MUST(!stat(".", &status));
	return status.st_ino;
}

static void ascend(const char *name, int levels)
{
	while (levels--)
		MUST(!chdir("..") && EVENTUALLY(!rmdir(name)));
}

static char *path_in_text(__u64 id)
{
	char *row = strstr(read_text(DEBUGFS "cgroups", NULL), format("\n%llu ", id));

	MUST(row);
	return strrchr(strtok(row + 1, "\n"), ' ') + 1;
}

TEST_F(module, long_paths_stay_distinct)
{
	const char *name = format("%255s", "");
	const int levels = TLBWALK_PATH_MAX / 256 - 1;
	__u64 one, two, too_long;
	struct worker worker;

	load(FAULTS);
	worker = worker_start(NULL);
	ASSERT_EQ(0, chdir(cgroup_file("", "")));
	descend(name, levels);
	one = descend("1", 1);
	ASSERT_EQ(0, chdir(".."));
	two = descend("2", 1);
	too_long = descend(name, 1);

	EXPECT_LT(4 * 255 * levels, strlen(path_in_text(one)));
	EXPECT_STREQ("/1", strrchr(path_in_text(one), '/'));
	EXPECT_STREQ("/2", strrchr(path_in_text(two), '/'));
	write_text("cgroup.procs", format("%d", worker.pid));
	worker_do(worker, cause_faults, 44);
	EXPECT_EQ(NULL, snap_cgroup(snap(), too_long));
	EXPECT_EQ(44, subtree_count(snap(), 0, "faults"));

	worker_stop(worker);
	ascend(name, 1);
	ascend("2", 1);
	ASSERT_EQ(0, rmdir("1"));
	ascend(name, levels);
}

TEST_F(module, a_deep_tree)
{
	const int levels = 500;
	struct worker worker;
	__u64 leaf;

	load(FAULTS);
	worker = worker_start(NULL);
	ASSERT_EQ(0, chdir(cgroup_file("", "")));
	leaf = descend("d", levels);
	write_text("cgroup.procs", format("%d", worker.pid));
	worker_do(worker, cause_faults, 66);
	EXPECT_EQ(66, own_count(snap(), leaf, "faults"));
	EXPECT_EQ(66, subtree_count(snap(), cgroup_id(""), "faults"));
	EXPECT_EQ(2 * levels, strlen(strchr(path_in_text(leaf) + 1, '/')));
	worker_stop(worker);
	ascend("d", levels);
	EXPECT_EQ(66, subtree_count(snap(), cgroup_id(""), "faults"));
}

TEST_F(module, a_thousand_slow_readers)
{
	struct rlimit files = { 4096, 4096 };
	int fds[1000], refused = 0;
	__u64 size, held = 0;
	char byte;

	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &files));
	load("events=a:1:2,b:1:2,c:1:2,d:1:2,e:1:2,f:1:2,g:1:2,h:1:2");
	for (int i = 0; i < 300; i++)
		cgroup_make(format("%03d%3000s", i, ""));
	size = snap()->size;
	for (int i = 0; i < 1000; i++) {
		fds[i] = open(TLBWALK_DEVICE, O_RDONLY);
		ASSERT_LE(0, fds[i]);
		if (read(fds[i], &byte, 1) == 1) {
			held += size;
		} else {
			ASSERT_EQ(EBUSY, errno);
			refused++;
		}
	}
	EXPECT_LT(0, refused);
	EXPECT_LT(32 << 20, held);
	EXPECT_GE((64 << 20) + size, held);
	EXPECT_EQ(-1, open(DEBUGFS "summary", O_RDONLY));
	EXPECT_EQ(EBUSY, errno);
	EXPECT_EQ(EWOULDBLOCK, try_unload());

	for (int i = 0; i < 1000; i++)
		close(fds[i]);
	EXPECT_LE(size, snap()->size + 4096);
	for (int i = 0; i < 300; i++)
		ASSERT_EQ(0, rmdir(cgroup_file(format("%03d%3000s", i, ""), "")));
}

TEST_HARNESS_MAIN
