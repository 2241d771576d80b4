// SPDX-License-Identifier: GPL-2.0-only
/* A host with only cgroup v1, whose pids controller is at /sys/fs/cgroup/pids. */
#include <sys/mount.h>
#include <sys/stat.h>

#include "kselftest_harness.h"
#include "lib/snap.h"
#include "lib/worker.h"

TEST(cgroups_are_unavailable_and_processes_count)
{
	struct worker worker = worker_start(NULL);

	load(FAULTS);
	ASSERT_EQ(0, mkdir("/sys/fs/cgroup/pids/old", 0755));
	write_text("/sys/fs/cgroup/pids/old/cgroup.procs", format("%d", worker.pid));
	worker_do(worker, cause_faults, 99);
	EXPECT_EQ(99, process_count(snap(), worker.pid, "faults"));
	EXPECT_TRUE(snap()->flags & TLBWALK_NO_CGROUPS);
	EXPECT_EQ(1, snap_rows(snap(), TLBWALK_SECTION_CGROUPS));
	EXPECT_NE(NULL, strstr(read_text(DEBUGFS "summary", NULL), " unavailable\n"));
	EXPECT_EQ(NULL, strchr(read_text(DEBUGFS "cgroups", NULL), '/'));
	worker_stop(worker);
}

TEST(they_appear_when_the_host_turns_hybrid)
{
	struct worker worker = worker_start(NULL);
	__u64 id;

	load(FAULTS);
	ASSERT_EQ(0, mkdir("/sys/fs/cgroup/unified", 0755));
	ASSERT_EQ(0, mount("none", "/sys/fs/cgroup/unified", "cgroup2", 0, NULL));
	cgroups_begin();
	id = cgroup_make("new");
	cgroup_enter("new", worker.pid);
	write_text("/sys/fs/cgroup/pids/old/cgroup.procs", format("%d", worker.pid));
	worker_do(worker, cause_faults, 99);
	EXPECT_FALSE(snap()->flags & TLBWALK_NO_CGROUPS);
	EXPECT_EQ(99, subtree_count(snap(), id, "faults"));
	worker_stop(worker);
	cgroups_end();
	unload();
}

TEST_HARNESS_MAIN
