// SPDX-License-Identifier: GPL-2.0-only
/* The words that explain a view's marks and gaps. */
#include <math.h>

#include "views/view.h"

static void __printf(2, 3) add(struct notes *notes, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	notes->line[notes->nr++] = xvasprintf(format, args);
	va_end(args);
}

static void note_event(struct notes *notes, const struct snapshot *snapshot,
		       const struct tlbwalk_event *event)
{
	const char *pmu = snapshot->nr_pmus > 1 ? snapshot->pmus[event->pmu].name : "";
	const char *state = tlbwalk_event_state_name(event->state);

	if (!event->counted_ns && snapshot->duration_ns)
		add(notes, "- %s%s%s was not counted (now %s).", event->name, *pmu ? " on " : "",
		    pmu, state);
	else if (event->missed_ns)
		add(notes, "* %s%s%s was counted only %.1f%% of the time (now %s).", event->name,
		    *pmu ? " on " : "", pmu, floor(1000 * event_coverage(event)) / 10, state);
}

static void note_module(struct notes *notes, const struct view *view)
{
	const struct snapshot *snapshot = view->snapshot;
	u64 flags = snapshot->header->flags;

	if (snapshot->reloaded)
		add(notes, "The module was loaded anew: these figures start at that moment.");
	if (flags & TLBWALK_DISABLED)
		add(notes, "Counting is off: /sys/kernel/tlbwalk/enabled is 0.");
	else
		for (u32 i = 0; i < snapshot->nr_events; i++)
			note_event(notes, snapshot, &snapshot->events[i]);

	if (view->kind == ROW_PROCESS && (flags & TLBWALK_NO_PROCESSES))
		add(notes, "Loaded with processes=0: only cgroups and CPUs are told apart.");
	else if (view->kind == ROW_PROCESS && view->figures.processes_partial)
		add(notes, "* Some work is in [untracked], not in its process: see max_threads.");
	else if (view->kind != ROW_PROCESS && view->kind != ROW_CPU &&
		 view->figures.cgroups_partial)
		add(notes, "* Some work is in [untracked], not in its cgroup: see max_cgroups.");
	if (view->figures.stale)
		add(notes, "? A busy isolated CPU was left alone, so its work is counted late.");
	if (view->kind == ROW_PROCESS && view->foreign_pids)
		add(notes, "This is a PID namespace: the host's PIDs mean other processes here.");
}

static void note_coverage(struct notes *notes, const struct figures *figures)
{
	const struct tlbwalk_columns *columns = &figures->snapshot->columns;
	bool one_sided = false, some_cores = false;

	for (size_t i = 0; i < figures->nr; i++) {
		const struct figure *figure = &figures->all[i];

		one_sided |= figure->above.one_sided;
		for (u32 pmu = 0; pmu < columns->nr_pmus && figure->above.events; pmu++)
			some_cores |= !(figure->above.events & columns->pmu_events[pmu]);
	}
	if (one_sided)
		add(notes, "* A sum of loads and stores has only one of the two.");
	if (some_cores)
		add(notes,
		    "* Some events exist on one kind of core only; ratios use that kind alone.");
}

static bool exceeds_cycles(struct view *view)
{
	const struct figure *share = view->figures.share;

	if (!share || share->kind != FIGURE_RATIO)
		return false;
	for (size_t i = 0; i < view->nr_rows; i++) {
		struct cell cell = figure_value(&view->figures, share, view->kind, view->rows[i]);

		if (cell_number(cell) > 100)
			return true;
	}
	return false;
}

void notes_collect(struct notes *notes, struct view *view)
{
	const struct figures *figures = &view->figures;

	notes->nr = 0;
	note_module(notes, view);
	note_coverage(notes, figures);
	for (u32 pmu = 0; pmu < view->snapshot->nr_pmus && figures->estimate; pmu++)
		if (figures->estimates[pmu].high > 0)
			add(notes, "~ Estimated at %s.",
			    estimate_describe(&figures->estimates[pmu]));
	if (exceeds_cycles(view))
		add(notes, "A share is above 100%%: walks for loads and for stores can overlap.");
}

void notes_release(struct notes *notes)
{
	while (notes->nr)
		free(notes->line[--notes->nr]);
}

char *describe_span(const struct snapshot *snapshot)
{
	double amount = (double)snapshot->duration_ns / NSEC_PER_SEC;
	const char *unit = "s";

	if (amount >= 7200) {
		amount /= 3600;
		unit = "h";
	} else if (amount >= 120) {
		amount /= 60;
		unit = "min";
	} else if (amount < 0.9995) {
		amount *= 1000;
		unit = "ms";
	}
	return xasprintf("%.1f %s%s", amount, unit, snapshot->is_interval ? "" : " since the load");
}
