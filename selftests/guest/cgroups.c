// SPDX-License-Identifier: GPL-2.0-only
/* Each cgroup pays for exactly the page faults that its tasks are known to cause. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <linux/sched.h>
#include <sys/syscall.h>

#include "lib/fixture.h"

static void check_tree(struct __test_metadata *_metadata, const char *params)
{
	__u64 top = cgroup_id(""), a = cgroup_make("a"), ab = cgroup_make("a/b"), abc, empty;
	struct worker in_a = worker_start("a"), in_ab = worker_start("a/b"), in_abc, beside;
	const struct tlbwalk_header *before, *after;

	load(params);
	abc = cgroup_make("a/b/c");
	empty = cgroup_make("empty");
	in_abc = worker_start("a/b/c");
	beside = worker_start("a/b/c");
	before = snap();
	worker_do(in_a, cause_faults, 1);
	worker_do(in_ab, cause_faults, 20);
	worker_order(beside, cause_faults, 4000);
	worker_do(in_abc, cause_faults, 300);
	worker_result(beside);
	after = snap();

	EXPECT_EQ(4321, GAIN(subtree_count, before, after, top, "faults"));
	EXPECT_EQ(4321, GAIN(subtree_count, before, after, a, "faults"));
	EXPECT_EQ(4320, GAIN(subtree_count, before, after, ab, "faults"));
	EXPECT_EQ(4300, GAIN(subtree_count, before, after, abc, "faults"));
	EXPECT_EQ(1, own_count(after, a, "faults"));
	EXPECT_EQ(20, own_count(after, ab, "faults"));
	EXPECT_EQ(0, own_count(after, top, "faults"));
	EXPECT_EQ(0, subtree_count(after, empty, "faults"));
}

TEST_F(module, subtrees)
{
	check_tree(_metadata, FAULTS);
}

TEST_F(module, subtrees_without_processes)
{
	check_tree(_metadata, FAULTS " processes=0");
	EXPECT_EQ(3, snap_rows(snap(), TLBWALK_SECTION_PROCESSES));
	EXPECT_TRUE(snap()->flags & TLBWALK_NO_PROCESSES);
	EXPECT_EQ(0, snap()->threads_refused);
}

TEST_F(module, a_move_leaves_the_past_behind)
{
	__u64 from = cgroup_make("from"), to = cgroup_make("to");
	struct worker thread = worker_channel(), leader = worker_start("from");
	const struct tlbwalk_header *after;

	thread = worker_add_thread(leader, thread);
	load(FAULTS);
	worker_do(leader, cause_faults, 100);
	worker_do(thread, cause_faults, 20);
	cgroup_enter("to", leader.pid);
	worker_do(leader, cause_faults, 5);
	worker_do(thread, cause_faults, 4000);
	after = snap();
	EXPECT_EQ(120, subtree_count(after, from, "faults"));
	EXPECT_EQ(4005, subtree_count(after, to, "faults"));
	EXPECT_EQ(4125, process_count(after, leader.pid, "faults"));
	EXPECT_EQ(to, snap_process(after, leader.pid)->cgroup_id);
}

static long fault_move_fault(long procs)
{
	cause_faults(30);
	MUST(write(procs, "0", 1) == 1);
	return cause_faults(8);
}

TEST_F(module, a_task_moves_itself_within_a_slice)
{
	__u64 from = cgroup_make("from"), to = cgroup_make("to");
	int procs = open(cgroup_file("to", "cgroup.procs"), O_WRONLY);
	struct worker worker = worker_start("from");

	load(FAULTS);
	worker_do(worker, fault_move_fault, procs);
	EXPECT_EQ(30, subtree_count(snap(), from, "faults"));
	EXPECT_EQ(8, subtree_count(snap(), to, "faults"));
}

TEST_F(module, threads_of_one_process_in_two_cgroups)
{
	__u64 home = cgroup_make("home"), away = cgroup_make("home/away");
	struct worker thread = worker_channel(), leader = worker_start("home");
	const struct tlbwalk_header *after;

	write_text(cgroup_file("home/away", "cgroup.type"), "threaded");
	thread = worker_add_thread(leader, thread);
	pin(leader.pid, 1);
	pin(thread.pid, 1);
	pin(0, 0);
	load(FAULTS);
	write_text(cgroup_file("home/away", "cgroup.threads"), format("%d", thread.pid));
	for (int i = 0; i < 10; i++) {
		worker_order(leader, cause_faults, 300);
		worker_do(thread, cause_faults, 7);
		worker_result(leader);
	}
	after = snap();
	EXPECT_EQ(3000, own_count(after, home, "faults"));
	EXPECT_EQ(70, own_count(after, away, "faults"));
	EXPECT_EQ(3070, process_count(after, leader.pid, "faults"));
	EXPECT_EQ(home, snap_process(after, leader.pid)->cgroup_id);
}

TEST_F(module, born_into_a_cgroup)
{
	__u64 id = cgroup_make("nest");
	struct clone_args args = { .flags = CLONE_INTO_CGROUP, .exit_signal = SIGCHLD };
	pid_t pid;

	load(FAULTS);
	args.cgroup = open(cgroup_file("nest", ""), O_DIRECTORY);
	pid = syscall(SYS_clone3, &args, sizeof(args));
	if (!pid)
		_exit(cause_faults(50));
	ASSERT_EQ(pid, waitpid(pid, NULL, 0));
	EXPECT_LE(50, subtree_count(snap(), id, "faults"));
	EXPECT_EQ(process_count(snap(), pid, "faults"), subtree_count(snap(), id, "faults"));
}

static long dying_cgroups(void)
{
	return atol(strstr(read_text(cgroup_file("", "cgroup.stat"), NULL),
			   "nr_dying_descendants") +
		    strlen("nr_dying_descendants"));
}

TEST_F(module, removed_children_stay_in_the_parent)
{
	__u64 top = cgroup_id(""), a = cgroup_make("a"), ab = cgroup_make("a/b"), again;
	struct worker worker = worker_start("a/b");
	unsigned int nr_cgroups;
	siginfo_t info;
	const struct tlbwalk_header *now;

	load(FAULTS);
	nr_cgroups = snap()->nr_cgroups;
	worker_do(worker, cause_faults, 77);
	/* A zombie keeps its record, and its counts have not been harvested. */
	kill(worker.pid, SIGKILL);
	ASSERT_EQ(0, waitid(P_PID, worker.pid, &info, WEXITED | WNOWAIT));
	cgroup_remove("a/b");
	cgroup_remove("a");
	now = snap();
	EXPECT_EQ(NULL, snap_cgroup(now, a));
	EXPECT_EQ(NULL, snap_cgroup(now, ab));
	EXPECT_EQ(77, subtree_count(now, top, "faults"));

	worker_stop(worker);
	EXPECT_TRUE(EVENTUALLY(!dying_cgroups()));
	EXPECT_TRUE(EVENTUALLY(snap()->nr_cgroups == nr_cgroups - 2));
	again = cgroup_make("a");
	now = snap();
	EXPECT_EQ(77, subtree_count(now, top, "faults"));
	EXPECT_EQ(0, own_count(now, top, "faults"));
	EXPECT_EQ(0, subtree_count(now, again, "faults"));
}

TEST_F(module, a_zombie_in_a_removed_cgroup_at_load)
{
	__u64 id = cgroup_make("gone");
	struct worker worker = worker_start("gone");
	siginfo_t info;

	kill(worker.pid, SIGKILL);
	ASSERT_EQ(0, waitid(P_PID, worker.pid, &info, WEXITED | WNOWAIT));
	cgroup_remove("gone");
	load(FAULTS);
	EXPECT_EQ(NULL, snap_cgroup(snap(), id));
	EXPECT_EQ(TLBWALK_PROCESS_EXITED, snap_process(snap(), worker.pid)->state);
}

TEST_F(module, unloading_lets_go_of_every_cgroup)
{
	cgroup_make("a");
	load(FAULTS);
	cgroup_make("b");
	unload();
	cgroup_remove("a");
	cgroup_remove("b");
	EXPECT_TRUE(EVENTUALLY(!dying_cgroups()));
}

TEST_HARNESS_MAIN
