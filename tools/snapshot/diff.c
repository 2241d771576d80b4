// SPDX-License-Identifier: GPL-2.0-only
/* Rows are in order in both snapshots, so one pass over each pairs them. */
#include "snapshot/snapshot.h"

#define COUNT_FELL	"a count is lower than in the snapshot before"

static void rebase(struct rows *rows, const void *from, void *to)
{
	rows->first = (char *)to + (rows->first - (const char *)from);
}

static struct snapshot *copy(const struct snapshot *from)
{
	struct snapshot *to = xmalloc(sizeof(*to));

	*to = *from;
	to->header = memcpy(xmalloc(from->header->size), from->header, from->header->size);
	rebase(&to->cpus, from->header, to->header);
	rebase(&to->processes, from->header, to->header);
	rebase(&to->cgroups, from->header, to->header);
	rebase(&to->strings, from->header, to->header);
	return to;
}

static bool subtract(u64 *counts, const u64 *earlier, u32 nr)
{
	bool fell = false;

	for (u32 i = 0; i < nr; i++)
		fell |= __builtin_sub_overflow(counts[i], earlier[i], &counts[i]);
	return !fell;
}

static bool same_events(const struct snapshot *one, const struct snapshot *other)
{
	if (one->nr_events != other->nr_events)
		return false;
	for (u32 i = 0; i < one->nr_events; i++)
		if (one->events[i].pmu != other->events[i].pmu ||
		    strcmp(one->events[i].name, other->events[i].name))
			return false;
	return true;
}

static void diff_events(struct snapshot *interval, const struct snapshot *before)
{
	for (u32 i = 0; i < interval->nr_events; i++) {
		struct tlbwalk_event *event = &interval->events[i];

		/* A time that fell tells us nothing about the interval: assume the worst. */
		if (!subtract(&event->counted_ns, &before->events[i].counted_ns, 1))
			event->counted_ns = 0;
		if (!subtract(&event->missed_ns, &before->events[i].missed_ns, 1))
			event->missed_ns = interval->duration_ns;
	}
}

static const char *diff_cpus(struct snapshot *interval, const struct snapshot *before)
{
	u32 row = 0;

	for (u32 old_row = 0; old_row < before->cpus.nr; old_row++) {
		const struct tlbwalk_cpu *old = snapshot_cpu(before, old_row);
		struct tlbwalk_cpu *cpu;

		while (row < interval->cpus.nr && snapshot_cpu(interval, row)->cpu < old->cpu)
			row++;
		if (row == interval->cpus.nr || snapshot_cpu(interval, row)->cpu != old->cpu)
			return "a CPU of the snapshot before is missing";
		if (!subtract(row_counts(&interval->cpus, row), row_counts(&before->cpus, old_row),
			      interval->nr_events))
			return COUNT_FELL;
		/* What it owed at the start is counted in this interval. */
		cpu = row_at(&interval->cpus, row);
		cpu->flags |= old->flags & TLBWALK_CPU_STALE;
	}
	return NULL;
}

/* Moves *@row up to @serial, with which rows of processes and of cgroups both begin. */
static bool seek_serial(const struct rows *rows, u32 *row, u64 serial)
{
	while (*row < rows->nr && *(u64 *)row_at(rows, *row) < serial)
		(*row)++;
	return *row < rows->nr && *(u64 *)row_at(rows, *row) == serial;
}

static const char *diff_processes(struct snapshot *interval, const struct snapshot *before)
{
	const struct rows *rows = &interval->processes;
	long exited = process_find_state(interval, TLBWALK_PROCESS_ALL_EXITED);
	u32 row = 0;

	for (u32 old = 0; old < before->processes.nr; old++) {
		/* A row that went took all its counts to [exited], the old ones too. */
		long heir = exited;

		if (seek_serial(rows, &row, snapshot_process(before, old)->serial))
			heir = row;
		if (heir < 0)
			return "a process of the snapshot before is missing";
		if (!subtract(row_counts(rows, heir), row_counts(&before->processes, old),
			      interval->nr_events))
			return COUNT_FELL;
	}
	return NULL;
}

static const char *diff_cgroups(struct snapshot *interval, const struct snapshot *before)
{
	char path[CGROUP_PATH_SIZE];
	size_t capacity = 0;
	u32 row = 0;

	for (u32 old = 0; old < before->cgroups.nr; old++) {
		const struct tlbwalk_cgroup *cgroup = snapshot_cgroup(before, old);

		if (seek_serial(&interval->cgroups, &row, cgroup->serial)) {
			if (!subtract(row_counts(&interval->cgroups, row),
				      row_counts(&before->cgroups, old), 2 * interval->nr_events))
				return COUNT_FELL;
			continue;
		}
		if (!old)
			return "the root cgroup is not that of the snapshot before";
		interval->departed = xgrow(interval->departed, &capacity, interval->nr_departed + 1,
					   sizeof(*interval->departed));
		interval->departed[interval->nr_departed++] = (struct departed_cgroup){
			cgroup->id, xstrdup(cgroup_path(before, old, path))
		};
	}
	return NULL;
}

static const char *diff(struct snapshot *interval, const struct snapshot *before)
{
	if (interval->header->sequence < before->header->sequence ||
	    interval->header->time_ns < before->header->time_ns)
		return "it is older than the snapshot before";
	if (!same_events(interval, before))
		return "its events are not those of the snapshot before";
	interval->is_interval = true;
	interval->duration_ns = interval->header->time_ns - before->header->time_ns;
	diff_events(interval, before);
	return diff_cpus(interval, before) ?: diff_processes(interval, before) ?:
	       diff_cgroups(interval, before);
}

struct snapshot *snapshot_diff(const struct snapshot *before, const struct snapshot *after,
			       const char **fault)
{
	struct snapshot *interval = copy(after);

	*fault = NULL;
	if (before)
		interval->reloaded = !snapshot_same_load(before, after);
	if (before && !interval->reloaded)
		*fault = diff(interval, before);
	if (*fault) {
		snapshot_free(interval);
		return NULL;
	}
	tlbwalk_columns_init(&interval->columns, interval->events, interval->nr_events);
	return interval;
}
