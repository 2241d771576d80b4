// SPDX-License-Identifier: GPL-2.0-only
/*
 * A scrape is the health metrics, then a metric for each scope and quantity, then
 * the names of the cgroups. The format keeps the lines of a metric together, so
 * the cursor runs over members within quantities within scopes.
 */
#include <unistd.h>

#include "export/counters.h"
#include "export/health.h"
#include "export/text.h"
#include "snapshot/names.h"
#include "snapshot/source.h"

enum group { HOST, UNTRACKED, CGROUPS, PROCESSES, NR_GROUPS };

static const struct scope {
	const char *name, *help;
	enum group group;
	/* The second array of a cgroup's counts */
	bool own;
} scopes[] = {
	{ "host", "on this host", HOST },
	{ "untracked", "that no cgroup could be charged with", UNTRACKED },
	{ "cgroup", "of the tasks in this very cgroup", CGROUPS, true },
	{ "cgroup_subtree", "of a cgroup and all below it, removed or not", CGROUPS },
	{ "process", "of a process", PROCESSES },
};

struct scrape {
	/* NULL if down */
	struct snapshot *snapshot;
	struct members groups[NR_GROUPS];
	struct counter counters[TLBWALK_MAX_COUNTS];

	enum { AT_HEALTH, AT_COUNTS, AT_NAMES, AT_END } part;
	const struct scope *scope;
	const struct quantity *quantity;
	u32 member;
	/* The name of the current metric, once it has a heading */
	char *metric;
};

static struct snapshot *read_last(struct source *source)
{
	struct snapshot *last = source_read(source), *next;

	while (last && source->file && (next = source_read(source))) {
		snapshot_free(last);
		last = next;
	}
	/* What precedes damage may be old; what precedes a write in progress is not. */
	if (last && source->error[0] && !source->cut_off) {
		snapshot_free(last);
		return NULL;
	}
	return last;
}

static struct snapshot *take_snapshot(const char *from)
{
	struct snapshot *snapshot = NULL;
	struct source source = {};
	static char last_error[sizeof(source.error)];

	if (from && strcmp(from, "-") != 0 && access(from, R_OK)) {
		snprintf(source.error, sizeof(source.error), "cannot open %s: %m", from);
	} else {
		source_open(&source, from);
		snapshot = read_last(&source);
		source_close(&source);
	}
	if (strcmp(source.error, last_error) != 0)
		warning("%s", source.error[0] ? source.error : "reading snapshots again");
	memcpy(last_error, source.error, sizeof(last_error));
	return snapshot;
}

static struct members untracked_member(const struct snapshot *snapshot)
{
	static const u64 nothing[TLBWALK_MAX_COUNTS];

	for (u32 row = 0; row < snapshot->cgroups.nr; row++)
		if (cgroup_is_untracked(snapshot, row))
			return only_member(row_counts(&snapshot->cgroups, row));
	return only_member(nothing);
}

struct scrape *scrape_begin(const struct export_options *options)
{
	struct scrape *scrape = xcalloc(1, sizeof(*scrape));
	struct snapshot *snapshot = take_snapshot(options->from);

	if (!snapshot)
		return scrape;
	scrape->snapshot = snapshot;
	scrape->scope = scopes;
	scrape->quantity = quantities;
	scrape->groups[HOST] = only_member(row_counts(&snapshot->cgroups, 0));
	if (!(snapshot->header->flags & TLBWALK_NO_CGROUPS))
		scrape->groups[UNTRACKED] = untracked_member(snapshot);
	scrape->groups[CGROUPS] = choose_cgroups(snapshot, options);
	scrape->groups[PROCESSES] = choose_processes(snapshot, options->processes);
	for (u32 i = 0; i < snapshot->nr_events; i++)
		scrape->counters[i] = counter_for(snapshot, i);
	return scrape;
}

bool scrape_is_up(const struct scrape *scrape)
{
	return scrape->snapshot;
}

static void begin_metric(struct scrape *scrape, FILE *out)
{
	char *help = xasprintf("%s, %s.", scrape->quantity->help, scrape->scope->help);

	scrape->metric = xasprintf("tlbwalk_%s_%s_total", scrape->scope->name,
				   scrape->quantity->name);
	write_heading(out, scrape->metric, help);
	free(help);
}

static void next_metric(struct scrape *scrape)
{
	free(scrape->metric);
	scrape->metric = NULL;
	scrape->member = 0;
	if ((++scrape->quantity)->name)
		return;
	scrape->quantity = quantities;
	if (++scrape->scope == scopes + ARRAY_SIZE(scopes))
		scrape->part = AT_NAMES;
}

/* Returns whether any event has the current quantity. */
static bool write_member(struct scrape *scrape, FILE *out, const struct member *member)
{
	u32 nr_events = scrape->snapshot->nr_events;
	const u64 *counts = member->counts + (scrape->scope->own ? nr_events : 0);
	bool any = false;

	for (u32 i = 0; i < nr_events; i++) {
		const struct counter *counter = &scrape->counters[i];

		if (counter->quantity != scrape->quantity)
			continue;
		any = true;
		if (!counts[i] && !counter->shows_zero)
			continue;
		if (!scrape->metric)
			begin_metric(scrape, out);
		write_count(out, scrape->metric, member->labels, counter->labels, counts[i]);
	}
	return any;
}

static void write_next_counts(struct scrape *scrape, FILE *out)
{
	const struct members *members = &scrape->groups[scrape->scope->group];

	if (scrape->member == members->nr ||
	    !write_member(scrape, out, &members->all[scrape->member++]))
		next_metric(scrape);
}

static void write_next_names(struct scrape *scrape, FILE *out)
{
	const struct members *cgroups = &scrape->groups[CGROUPS];
	const char *metric = "tlbwalk_cgroup_info";
	char path[CGROUP_PATH_SIZE], *labels;
	const struct member *member;
	struct cgroup_names names;

	if (scrape->member == cgroups->nr) {
		scrape->part = AT_END;
		return;
	}
	if (!scrape->member)
		write_heading(out, metric, "The innermost unit, pod and container in the path.");
	member = &cgroups->all[scrape->member++];
	cgroup_names_parse(cgroup_path(scrape->snapshot, member->row, path), &names);
	labels = add_label(NULL, "unit", names.unit);
	labels = add_label(labels, "pod_uid", names.pod_uid);
	labels = add_label(labels, "container_id", names.container_id);
	write_count(out, metric, member->labels, labels, 1);
	free(labels);
}

bool scrape_write_some(struct scrape *scrape, FILE *out)
{
	switch (scrape->part) {
	case AT_HEALTH:
		write_health(out, scrape->snapshot, &scrape->groups[CGROUPS]);
		scrape->part = scrape->snapshot ? AT_COUNTS : AT_END;
		break;
	case AT_COUNTS:
		write_next_counts(scrape, out);
		break;
	case AT_NAMES:
		write_next_names(scrape, out);
		break;
	case AT_END:
		return false;
	}
	return true;
}

void scrape_end(struct scrape *scrape)
{
	for (size_t i = 0; i < NR_GROUPS; i++)
		members_release(&scrape->groups[i]);
	for (size_t i = 0; i < ARRAY_SIZE(scrape->counters); i++)
		free(scrape->counters[i].labels);
	if (scrape->snapshot)
		snapshot_free(scrape->snapshot);
	free(scrape->metric);
	free(scrape);
}
