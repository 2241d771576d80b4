// SPDX-License-Identifier: GPL-2.0-only
/* Each process pays for exactly the page faults that it is known to cause. */
#include <fcntl.h>
#include <linux/io_uring.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>

#include "lib/fixture.h"

TEST_F(module, from_before_and_after_the_load)
{
	struct worker early = worker_start(NULL), late, quiet;
	const struct tlbwalk_header *before, *after;

	load(FAULTS);
	late = worker_start(NULL);
	quiet = worker_start(NULL);
	/* On one CPU, so that each hands over to another. */
	pin(0, 0);
	pin(early.pid, 0);
	pin(late.pid, 0);
	pin(quiet.pid, 0);
	before = snap();
	for (int i = 0; i < 10; i++) {
		worker_order(early, cause_faults, 101);
		worker_order(quiet, cause_faults, 0);
		worker_do(late, cause_faults, 37);
		worker_result(early);
		worker_result(quiet);
	}
	after = snap();
	EXPECT_EQ(1010, process_count(after, early.pid, "faults"));
	EXPECT_EQ(370, GAIN(process_count, before, after, late.pid, "faults"));
	EXPECT_EQ(0, GAIN(process_count, before, after, quiet.pid, "faults"));
	EXPECT_EQ(0, stand_in_count(after, TLBWALK_PROCESS_IDLE, "faults"));
	EXPECT_EQ(0, stand_in_count(after, TLBWALK_PROCESS_UNTRACKED, "faults"));
}

TEST_F(module, threads_add_up)
{
	struct worker first = worker_channel(), second = worker_channel();
	struct worker leader = worker_start(NULL);
	const struct tlbwalk_header *before, *after;

	first = worker_add_thread(leader, first);
	load(FAULTS);
	second = worker_add_thread(leader, second);
	pin(leader.pid, 0);
	pin(first.pid, 0);
	before = snap();
	worker_order(first, cause_faults, 700);
	worker_order(second, cause_faults, 50);
	worker_do(leader, cause_faults, 3);
	worker_result(first);
	worker_result(second);
	after = snap();
	EXPECT_EQ(753, GAIN(process_count, before, after, leader.pid, "faults"));
	EXPECT_EQ(NULL, snap_process(after, first.pid));
	EXPECT_EQ(NULL, snap_process(after, second.pid));
}

static long fault_and_exit(long nr)
{
	cause_faults(nr);
	return syscall(SYS_exit_group, 0);
}

TEST_F(module, the_last_slice_counts)
{
	const struct tlbwalk_process *row;
	struct worker worker;
	__u64 before;
	int perf;

	load(FAULTS);
	worker = worker_start(NULL);
	before = process_count(snap(), worker.pid, "faults");
	perf = perf_open(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, worker.pid);
	EXPECT_EQ(TLBWALK_PROCESS_LIVE, snap_process(snap(), worker.pid)->state);
	worker_order(worker, fault_and_exit, 9);
	ASSERT_EQ(worker.pid, waitpid(worker.pid, NULL, 0));

	row = snap_process(snap(), worker.pid);
	EXPECT_EQ(TLBWALK_PROCESS_EXITED, row->state);
	EXPECT_LE(9, perf_count(perf));
	EXPECT_EQ(perf_count(perf), process_count(snap(), worker.pid, "faults") - before);
}

/* Taking down its mounts makes it sleep, well after the tracepoint for its exit. */
static long exit_slowly(long unused)
{
	MUST(!unshare(CLONE_NEWNS));
	_exit(0);
}

TEST_F(module, a_task_is_known_to_its_very_end)
{
	load("events=ns:1:0");
	for (int i = 0; i < 10; i++) {
		struct worker worker = worker_start(NULL);

		worker_order(worker, exit_slowly, 0);
		ASSERT_EQ(worker.pid, waitpid(worker.pid, NULL, 0));
	}
	EXPECT_EQ(0, stand_in_count(snap(), TLBWALK_PROCESS_UNTRACKED, "ns"));
}

static long become_sleep(long nr)
{
	cause_faults(nr);
	return execlp("sleep", "sleep", "1000", NULL);
}

static bool sleeps(pid_t pid)
{
	return strstr(read_text(format("/proc/%d/stat", pid), NULL), "(sleep) S") &&
	       atoi(read_text(format("/proc/%d/syscall", pid), NULL)) == SYS_clock_nanosleep;
}

static void check_exec(struct __test_metadata *_metadata, struct worker leader,
		       struct worker caller)
{
	int perf = perf_open(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, caller.pid);
	const struct tlbwalk_header *before = snap(), *after;

	worker_order(caller, become_sleep, 500);
	ASSERT_TRUE(EVENTUALLY(sleeps(leader.pid)));
	after = snap();
	EXPECT_STREQ("sleep", snap_process(after, leader.pid)->comm);
	EXPECT_EQ(TLBWALK_PROCESS_LIVE, snap_process(after, leader.pid)->state);
	EXPECT_EQ(snap_process(before, leader.pid)->serial,
		  snap_process(after, leader.pid)->serial);
	EXPECT_LT(500, perf_count(perf));
	EXPECT_EQ(perf_count(perf), GAIN(process_count, before, after, leader.pid, "faults"));
}

TEST_F(module, exec)
{
	struct worker worker;

	load(FAULTS);
	worker = worker_start(NULL);
	check_exec(_metadata, worker, worker);
}

TEST_F(module, exec_by_another_thread)
{
	struct worker channel = worker_channel(), leader;

	load(FAULTS);
	leader = worker_start(NULL);
	check_exec(_metadata, leader, worker_add_thread(leader, channel));
}

static long rename_self(long name)
{
	return prctl(PR_SET_NAME, name);
}

TEST_F(module, only_the_main_thread_names_a_process)
{
	struct worker thread = worker_channel(), leader;

	load(FAULTS);
	leader = worker_start(NULL);
	thread = worker_add_thread(leader, thread);
	worker_do(leader, rename_self, (long)"leader");
	worker_do(thread, rename_self, (long)"helper");
	EXPECT_STREQ("leader", snap_process(snap(), leader.pid)->comm);
}

TEST_F(module, a_reused_pid_gets_a_new_row)
{
	const struct tlbwalk_process *old, *new;
	struct worker first, second;
	const struct tlbwalk_header *before, *after;

	load(FAULTS);
	first = worker_start(NULL);
	worker_do(first, cause_faults, 5000);
	worker_stop(first);
	before = snap();
	for (;;) {
		write_text("/proc/sys/kernel/ns_last_pid", format("%d", first.pid - 1));
		second = worker_start(NULL);
		if (second.pid == first.pid)
			break;
		worker_stop(second);
	}
	after = snap();
	old = snap_process(before, first.pid);
	new = snap_process(after, first.pid);
	EXPECT_LT(old->serial, new->serial);
	EXPECT_LT(old->start_ns, new->start_ns);
	EXPECT_EQ(TLBWALK_PROCESS_LIVE, new->state);
	EXPECT_GT(5000, process_count(after, first.pid, "faults"));
	worker_do(second, cause_faults, 11);
	EXPECT_EQ(11, GAIN(process_count, after, snap(), first.pid, "faults"));
}

static long fork_storm(long nr)
{
	while (nr--) {
		pid_t pid = fork();

		if (!pid)
			fault_and_exit(20);
		MUST(waitpid(pid, NULL, 0) == pid);
	}
	return 0;
}

TEST_F(module, brief_processes_agree_with_perf)
{
	__u64 id = cgroup_make("storm");
	struct worker parent;
	const struct tlbwalk_header *before, *after;
	int perf;

	load(FAULTS);
	parent = worker_start("storm");
	perf = perf_open(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, parent.pid);
	before = snap();
	worker_do(parent, fork_storm, 300);
	after = snap();
	EXPECT_LE(300 * 20, perf_count(perf));
	EXPECT_EQ(perf_count(perf), GAIN(subtree_count, before, after, id, "faults"));
	EXPECT_LE(snap_rows(before, TLBWALK_SECTION_PROCESSES) + 300,
		  snap_rows(after, TLBWALK_SECTION_PROCESSES));
	EXPECT_EQ(0, after->threads_refused);
	/* Their records come back, though their rows stay. */
	EXPECT_TRUE(EVENTUALLY(snap()->nr_threads < before->nr_threads + 100));
}

/* Rows are kept for as many exited processes as there may be threads. */
TEST_F(module, old_rows_fold_into_exited)
{
	struct worker parent, veteran;
	unsigned int cap;

	load(FAULTS);
	cap = snap()->nr_threads + 100;
	load(format(FAULTS " max_threads=%u", cap));
	parent = worker_start(NULL);
	veteran = worker_start(NULL);
	worker_do(veteran, sleep_ms, 150);
	worker_stop(veteran);
	for (unsigned int done = 0; done < 3 * cap; done += 20) {
		worker_do(parent, fork_storm, 20);
		if (stand_in_count(snap(), TLBWALK_PROCESS_ALL_EXITED, "faults") >= 20 * 20)
			break;
	}
	EXPECT_LE(20 * 20, stand_in_count(snap(), TLBWALK_PROCESS_ALL_EXITED, "faults"));
	EXPECT_NE(NULL, snap_process(snap(), veteran.pid));
}

static long fault_and_spin(long shared)
{
	long *request = (long *)shared;

	for (;;) {
		long nr = __atomic_load_n(request, __ATOMIC_ACQUIRE);

		if (nr) {
			cause_faults(nr);
			__atomic_store_n(request, 0, __ATOMIC_RELEASE);
		}
	}
	return 0;
}

static void ask_spinner(long *request, long nr)
{
	__atomic_store_n(request, nr, __ATOMIC_RELEASE);
	MUST(EVENTUALLY(!__atomic_load_n(request, __ATOMIC_ACQUIRE)));
}

TEST_F(module, a_task_that_never_leaves_its_cpu)
{
	long *request = mmap(NULL, sizeof(long), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
			     -1, 0);
	__u64 from = cgroup_make("from"), to = cgroup_make("to");
	struct worker spinner;
	const struct tlbwalk_header *before, *after;

	load(FAULTS);
	spinner = worker_start("from");
	pin(0, 0);
	pin(spinner.pid, 1);
	worker_order(spinner, fault_and_spin, (long)request);
	ask_spinner(request, 1);
	for (int i = 1; i <= 5; i++) {
		before = snap();
		ask_spinner(request, i);
		EXPECT_EQ(i, GAIN(process_count, before, snap(), spinner.pid, "faults"));
	}

	/* Nothing is read between the moves, so only they can split its slice. */
	before = snap();
	for (int i = 0; i < 5; i++) {
		ask_spinner(request, 100);
		cgroup_enter("to", spinner.pid);
		usleep(20000);
		ask_spinner(request, 7);
		cgroup_enter("from", spinner.pid);
		usleep(20000);
	}
	after = snap();
	EXPECT_EQ(500, GAIN(subtree_count, before, after, from, "faults"));
	EXPECT_EQ(35, GAIN(subtree_count, before, after, to, "faults"));
}

static void *map_ring(int ring, off_t part)
{
	void *area = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, ring, part);

	MUST(area != MAP_FAILED);
	return area;
}

/* Has one of io_uring's threads fill @nr new pages, and so take their faults. */
static long read_with_io_uring(long nr)
{
	struct io_uring_params params = {};
	int ring = syscall(SYS_io_uring_setup, 1, &params);
	struct io_uring_sqe *request = map_ring(ring, IORING_OFF_SQES);
	char *queue = map_ring(ring, IORING_OFF_SQ_RING);
	size_t size = nr * getpagesize();
	void *area = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(area, size, MADV_NOHUGEPAGE);
	*request = (struct io_uring_sqe){
		.opcode = IORING_OP_READ,
		.flags = IOSQE_ASYNC,
		.fd = open("/proc/self/exe", O_RDONLY),
		.addr = (long)area,
		.len = size,
	};
	__atomic_store_n((__u32 *)(queue + params.sq_off.tail), 1, __ATOMIC_RELEASE);
	return syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0);
}

TEST_F(module, io_uring_threads)
{
	struct worker worker;
	const struct tlbwalk_header *before, *after;

	load("events=faults:1:2:k");
	worker = worker_start(NULL);
	before = snap();
	ASSERT_EQ(1, worker_do(worker, read_with_io_uring, 16));
	after = snap();
	EXPECT_EQ(0, stand_in_count(after, TLBWALK_PROCESS_UNTRACKED, "faults"));
	EXPECT_LE(16, GAIN(host_count, before, after, "faults"));
	/* Before Linux 5.12 they are kernel threads. */
	if (!strstr(read_text(format("/proc/%d/status", worker.pid), NULL), "Threads:\t1\n"))
		EXPECT_LE(16, GAIN(process_count, before, after, worker.pid, "faults"));
}

TEST_F(module, kernel_threads_and_idle_time)
{
	const struct tlbwalk_header *before, *after;
	__u64 kernel_ns = 0;

	load("events=ns:1:0");
	before = snap();
	usleep(100000);
	after = snap();
	for (unsigned int i = 0; i < snap_rows(after, TLBWALK_SECTION_PROCESSES); i++) {
		const struct tlbwalk_process *row = snap_row(after, TLBWALK_SECTION_PROCESSES, i);

		if (!strncmp(row->comm, "rcu_", 4))
			kernel_ns += process_count(after, row->pid, "ns");
	}
	EXPECT_LT(0, kernel_ns);
	EXPECT_LT(50000000, GAIN(stand_in_count, before, after, TLBWALK_PROCESS_IDLE, "ns"));
	EXPECT_EQ(0, stand_in_count(after, TLBWALK_PROCESS_UNTRACKED, "ns"));
}

TEST_HARNESS_MAIN
