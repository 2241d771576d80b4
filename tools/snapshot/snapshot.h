/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A snapshot that has been checked, so that its rows, indexes and strings can
 * be trusted. The difference between two is a snapshot as well: one whose
 * counts and event times cover an interval, not all the time since the load.
 */
#ifndef TLBWALK_SNAPSHOT_SNAPSHOT_H
#define TLBWALK_SNAPSHOT_SNAPSHOT_H

#include "kmod/common/columns.h"
#include "lib/util.h"

struct rows {
	char *first;
	u32 nr, size, counts_offset;
};

struct departed_cgroup {
	u64 id;
	char *path;
};

struct snapshot {
	/* The start of its header->size bytes */
	struct tlbwalk_header *header;
	struct tlbwalk_pmu pmus[TLBWALK_MAX_PMUS];
	struct tlbwalk_event events[TLBWALK_MAX_COUNTS];
	u32 nr_pmus, nr_events;
	struct tlbwalk_columns columns;
	struct rows cpus, processes, cgroups, strings;
	/* The time that the counts cover */
	u64 duration_ns;
	/* Set unless the counts are totals since the load */
	bool is_interval;
	/* An interval was asked for, but the module was loaded anew within it. */
	bool reloaded;
	/* From a file: its PIDs and paths mean nothing on this machine. */
	bool recorded;
	/* The cgroups that were removed during the interval */
	struct departed_cgroup *departed;
	size_t nr_departed;
};

/* Takes over @data, from malloc(). If that is not valid: NULL, and the reason in *@fault. */
struct snapshot *snapshot_parse(void *data, size_t size, const char **fault);
void snapshot_free(struct snapshot *snapshot);

/*
 * What was counted between two snapshots of totals. Its rows are those of
 * @after. After a reload, or with no @before, it gives the totals of @after.
 * NULL if they contradict each other, with the reason in *@fault.
 */
struct snapshot *snapshot_diff(const struct snapshot *before, const struct snapshot *after,
			       const char **fault);

static inline bool snapshot_same_load(const struct snapshot *one, const struct snapshot *other)
{
	return !memcmp(one->header->load_id, other->header->load_id, sizeof(one->header->load_id));
}

/* From 0 to 1 */
static inline double event_coverage(const struct tlbwalk_event *event)
{
	if (!event->counted_ns)
		return 0;
	return (double)event->counted_ns / ((double)event->counted_ns + (double)event->missed_ns);
}

static inline void *row_at(const struct rows *rows, u32 row)
{
	return rows->first + (size_t)row * rows->size;
}

/* One count for each event; for a cgroup, those of its subtree */
static inline u64 *row_counts(const struct rows *rows, u32 row)
{
	return (u64 *)((char *)row_at(rows, row) + rows->counts_offset);
}

static inline const struct tlbwalk_cpu *snapshot_cpu(const struct snapshot *snapshot, u32 row)
{
	return row_at(&snapshot->cpus, row);
}

static inline const struct tlbwalk_process *snapshot_process(const struct snapshot *snapshot,
							     u32 row)
{
	return row_at(&snapshot->processes, row);
}

static inline const struct tlbwalk_cgroup *snapshot_cgroup(const struct snapshot *snapshot, u32 row)
{
	return row_at(&snapshot->cgroups, row);
}

static inline u64 *cgroup_own_counts(const struct snapshot *snapshot, u32 row)
{
	return row_counts(&snapshot->cgroups, row) + snapshot->nr_events;
}

/* The last part of its path */
static inline const char *cgroup_name(const struct snapshot *snapshot, u32 row)
{
	return row_at(&snapshot->strings, snapshot_cgroup(snapshot, row)->name);
}

static inline bool cgroup_is_untracked(const struct snapshot *snapshot, u32 row)
{
	return row && !snapshot_cgroup(snapshot, row)->id;
}

#define CGROUP_PATH_SIZE	(TLBWALK_PATH_MAX + 1)

/* "/", "/a/b" or "[untracked]", somewhere in @buffer */
const char *cgroup_path(const struct snapshot *snapshot, u32 row, char buffer[CGROUP_PATH_SIZE]);
/* The row for a path from cgroup_path_clean(), or -1 */
long cgroup_find(const struct snapshot *snapshot, const char *path);
/* Whether this row's path, under cgroup_mount(), is that very cgroup now */
bool cgroup_is_here(const struct snapshot *snapshot, u32 row);

/* False for [exited], [idle], [untracked] and states of the future */
static inline bool process_has_pid(const struct tlbwalk_process *process)
{
	return process->state <= TLBWALK_PROCESS_EXITED;
}

/* The first row in @state, or -1 */
long process_find_state(const struct snapshot *snapshot, enum tlbwalk_process_state state);
/* Its comm, or one of those three */
const char *process_name(const struct tlbwalk_process *process);
const char *process_state_name(const struct tlbwalk_process *process);
/* Whether this row's PID is that very process now, in our PID namespace */
bool process_is_here(const struct snapshot *snapshot, u32 row);

#endif
