// SPDX-License-Identifier: GPL-2.0-only
/* The value of a figure in one row, and how far it can be trusted. */
#include "snapshot/figures.h"

static const u64 *counts_of(const struct snapshot *snapshot, enum row_kind kind, u32 row)
{
	switch (kind) {
	case ROW_PROCESS:
		return row_counts(&snapshot->processes, row);
	case ROW_CGROUP:
		return row_counts(&snapshot->cgroups, row);
	case ROW_CGROUP_OWN:
		return cgroup_own_counts(snapshot, row);
	case ROW_CPU:
		return row_counts(&snapshot->cpus, row);
	default:
		return row_counts(&snapshot->cgroups, 0);
	}
}

bool row_is_active(const struct snapshot *snapshot, enum row_kind kind, u32 row)
{
	const u64 *counts = counts_of(snapshot, kind, row);

	for (u32 i = 0; i < snapshot->nr_events; i++)
		if (counts[i])
			return true;
	return false;
}

/* Whether some of the row's work may be in [untracked] */
static bool lacks_untracked(const struct figures *figures, enum row_kind kind, u32 row)
{
	const struct snapshot *snapshot = figures->snapshot;

	if (kind == ROW_PROCESS)
		return figures->processes_partial &&
		       snapshot_process(snapshot, row)->state <= TLBWALK_PROCESS_ALL_EXITED;
	if (kind == ROW_CGROUP_OWN || (kind == ROW_CGROUP && row))
		return figures->cgroups_partial && !cgroup_is_untracked(snapshot, row);
	return false;
}

/* Which tasks ran on a CPU that was not read is not known, so it taints them all. */
static bool is_stale(const struct figures *figures, enum row_kind kind, u32 row)
{
	if (kind == ROW_CPU)
		return snapshot_cpu(figures->snapshot, row)->flags & TLBWALK_CPU_STALE;
	return figures->stale;
}

/* Walks on each PMU, times what one costs there */
static double estimated_cycles(const struct figures *figures, const struct figure *figure,
			       const struct tlbwalk_columns *columns, const u64 *counts)
{
	double cycles = 0;

	for (u32 pmu = 0; pmu < columns->nr_pmus; pmu++) {
		const struct estimate *cost = &figures->estimates[pmu];
		struct tlbwalk_sum here = { figure->above.events & columns->pmu_events[pmu] };
		u64 walks, divisor;

		tlbwalk_ratio(columns, here, figure->below, counts, &walks, &divisor);
		cycles += (double)walks * (figure->kind == FIGURE_LOW ? cost->low : cost->high);
	}
	return cycles;
}

struct cell figure_value(const struct figures *figures, const struct figure *figure,
			 enum row_kind kind, u32 row)
{
	const struct snapshot *snapshot = figures->snapshot;
	const struct tlbwalk_columns *columns = &snapshot->columns;
	const u64 *counts = counts_of(snapshot, kind, row);
	const struct cell absent = { CELL_ABSENT };
	struct cell cell = { CELL_REAL };
	enum tlbwalk_quality quality;
	u64 above, below;

	if (!figure)
		return absent;
	if (kind == ROW_CPU)
		columns = &figures->on_pmu[snapshot_cpu(snapshot, row)->pmu];

	if (figure->kind == FIGURE_COUNT || figure->kind == FIGURE_RATE) {
		quality = tlbwalk_count(columns, figure->above, counts, &above);
		below = snapshot->duration_ns;
		if (is_stale(figures, kind, row))
			cell.marks |= MARK_STALE;
	} else {
		quality = tlbwalk_ratio(columns, figure->above, figure->below, counts, &above,
					&below);
	}
	if (quality == TLBWALK_PARTIAL || lacks_untracked(figures, kind, row))
		cell.marks |= MARK_PARTIAL;
	/* A CPU that was not read has not done nothing. */
	if (quality == TLBWALK_ABSENT || (kind == ROW_CPU && (cell.marks & MARK_STALE) && !above))
		return absent;

	switch (figure->kind) {
	case FIGURE_COUNT:
		return (struct cell){ CELL_COUNT, cell.marks, .count = above };
	case FIGURE_RATE:
		if (!below)
			return absent;
		cell.real = (double)above * NSEC_PER_SEC / (double)below;
		break;
	case FIGURE_RATIO:
		cell.real = (double)above * figure->scale / (double)below;
		break;
	default:
		cell.real = estimated_cycles(figures, figure, columns, counts) * figure->scale /
			    (double)below;
		cell.marks |= MARK_ESTIMATE;
	}
	return cell;
}

static unsigned int decimals_of(const struct figure *figure)
{
	if (figure->kind != FIGURE_RATIO || figure->scale == 1)
		return 1;
	return figure->scale == 100 ? 2 : 3;
}

struct table_column figure_column(const struct figure *figure)
{
	return (struct table_column){
		.name = figure->name,
		.heading = figure->heading,
		.flags = TABLE_MARKED | (figure->kind == FIGURE_RATE ? TABLE_SHORT : 0),
		.decimals = decimals_of(figure),
	};
}
