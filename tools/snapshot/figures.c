// SPDX-License-Identifier: GPL-2.0-only
/* Which figures a set of events gives, what they are called, and which are shown by default. */
#include "snapshot/figures.h"

/* Four for each event and for each of three sums, and fewer than 32 others */
#define MAX_FIGURES	(4 * (TLBWALK_MAX_COUNTS + 3) + 32)

/* Events as they were configured, and those of them to use for this snapshot */
struct operand {
	struct tlbwalk_sum possible, now;
};

struct builder {
	struct figures *figures;
	/* As if every event had counted, so that columns do not come and go */
	struct tlbwalk_columns configured;
	struct operand cycles, instructions;
	/* Events that a figure in the default text stands for */
	u32 shown;
};

/* Names that the views keep for columns and fields of their own */
static const char *const reserved[] = {
	"age_ms", "cgroup", "cgroup_id", "cgroup_name", "comm", "container_id", "cpu", "estimate",
	"host_pid", "id", "marks", "name", "partial", "path", "pid", "pmu", "pod_uid",
	"serial", "sorted_by", "stale", "state", "time", "duration_ns", "unit",
};

/* With no @access, the sum for data: loads and stores. */
static struct operand operand(const struct builder *builder, const char *access, const char *name)
{
	char full[FIGURE_NAME_SIZE];
	struct tlbwalk_sum sum;

	if (!access)
		return (struct operand){ tlbwalk_sum_data(&builder->configured, name),
					 tlbwalk_sum_data(&builder->figures->snapshot->columns,
							  name) };
	snprintf(full, sizeof(full), "%s%s", access, name);
	sum = tlbwalk_sum_named(&builder->configured, full);
	return (struct operand){ sum, sum };
}

const struct figure *figure_find(const struct figures *figures, const char *name)
{
	for (size_t i = 0; i < figures->nr; i++)
		if (!strcmp(figures->all[i].name, name))
			return &figures->all[i];
	return NULL;
}

static bool is_taken(const struct figures *figures, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(reserved); i++)
		if (!strcmp(name, reserved[i]))
			return true;
	return figure_find(figures, name);
}

struct naming {
	const char *stem, *suffix, *short_suffix;
};

static struct figure *add(struct builder *builder, struct naming naming, struct figure figure)
{
	struct figures *figures = builder->figures;
	char *at = figure.heading;

	/* events= allows any name but one with a dot. At most three figures can want the same. */
	for (size_t i = 0; !i || is_taken(figures, figure.name); i++)
		snprintf(figure.name, sizeof(figure.name), "%s%s%s%s", i > 1 ? "event." : "",
			 i ? "event." : "", naming.stem, naming.suffix);
	for (size_t i = 0; i < strlen(figure.name) - strlen(naming.suffix); i++)
		*at++ = (char)toupper(figure.name[i]);
	snprintf(at, figure.heading + sizeof(figure.heading) - at, "%s", naming.short_suffix);
	figures->all[figures->nr] = figure;
	return &figures->all[figures->nr++];
}

static struct figure *add_ratio(struct builder *builder, struct naming naming, struct operand above,
				struct operand below, double scale, unsigned int use)
{
	if (!above.possible.events || !below.possible.events)
		return NULL;
	return add(builder, naming, (struct figure){ .kind = FIGURE_RATIO, .use = use,
						     .above = above.now, .below = below.now,
						     .scale = scale });
}

static struct figure *add_share(struct builder *builder, const char *stem, struct operand above,
				unsigned int use)
{
	struct figure *share = add_ratio(builder, (struct naming){ stem, "_pct", "%" }, above,
					 builder->cycles, 100, use);

	if (share)
		share->is_share = true;
	if (share && (use & USE_TEXT))
		builder->shown |= above.possible.events;
	return share;
}

/* Every PMU that counts walks needs a stored cost, or the sum would leave one out. */
static void add_estimates(struct builder *builder)
{
	struct figures *figures = builder->figures;
	const struct snapshot *snapshot = figures->snapshot;
	struct operand walks = operand(builder, NULL, "walks");
	const struct estimate *found = NULL;

	for (u32 pmu = 0; pmu < snapshot->nr_pmus; pmu++) {
		struct estimate_key key = { snapshot->pmus[pmu].cpu_id, snapshot->pmus[pmu].name,
					    ESTIMATE_DATA };

		if (!(walks.possible.events & snapshot->columns.pmu_events[pmu]))
			continue;
		if (!estimate_load(&key, &figures->estimates[pmu]))
			return;
		found = found ?: &figures->estimates[pmu];
	}
	for (int high = 0; high <= 1; high++) {
		struct figure *bound = add_share(builder, high ? "walk_high" : "walk_low", walks,
						 USE_ALWAYS);

		if (!bound)
			return;
		bound->kind = high ? FIGURE_HIGH : FIGURE_LOW;
		figures->share = bound;
		figures->estimate = found;
	}
}

static void add_shares(struct builder *builder)
{
	struct figures *figures = builder->figures;

	figures->share =
		add_share(builder, "walk", operand(builder, NULL, "walk_cycles"), USE_ALWAYS);
	if (!figures->share) {
		/* A script that runs across a fleet can ask for it on any CPU. */
		add(builder, (struct naming){ "walk", "_pct", "%" },
		    (struct figure){ .kind = FIGURE_RATIO, .use = USE_DATA, .is_share = true });
		add_estimates(builder);
	}
	add_share(builder, "load_walk", operand(builder, "load_", "walk_cycles"), USE_DATA);
	add_share(builder, "store_walk", operand(builder, "store_", "walk_cycles"), USE_DATA);
	add_share(builder, "fetch_walk", operand(builder, "fetch_", "walk_cycles"), USE_ALWAYS);
	add_share(builder, "all_walk", operand(builder, "all_", "walk_cycles"), USE_ALWAYS);
	add_share(builder, "walker", operand(builder, NULL, "walker_cycles"), USE_ALWAYS);
}

/* A count, and what it comes to for each second, thousand cycles and thousand instructions */
static const struct figure *add_family(struct builder *builder, const char *stem,
				       struct operand events, unsigned int use,
				       unsigned int relative_use)
{
	struct figure figure = { .above = events.now, .use = (use & USE_TOTAL) | USE_DATA };
	u32 base = builder->cycles.possible.events | builder->instructions.possible.events;
	const struct figure *count;

	if (!events.possible.events)
		return NULL;
	count = add(builder, (struct naming){ stem, "", "" }, figure);
	figure.kind = FIGURE_RATE;
	figure.use = (use & USE_INTERVAL) | (relative_use & USE_DATA);
	add(builder, (struct naming){ stem, "_per_sec", "/s" }, figure);
	if (use)
		builder->shown |= events.possible.events;
	if (!(events.possible.events & base)) {
		add_ratio(builder, (struct naming){ stem, "_per_kcycle", "/kCYC" }, events,
			  builder->cycles, 1000, relative_use);
		add_ratio(builder, (struct naming){ stem, "_per_kinstr", "/kINS" }, events,
			  builder->instructions, 1000, relative_use);
	}
	return count;
}

/* For data if both sides cover loads and stores, and for each kind of access */
static void add_quotients(struct builder *builder, struct naming naming, const char *above_name,
			  const char *below_name, double scale)
{
	static const char *const accesses[] = { NULL, "load_", "store_", "fetch_" };
	unsigned int use = USE_ALWAYS;

	for (size_t i = 0; i < ARRAY_SIZE(accesses); i++) {
		struct operand above = operand(builder, accesses[i], above_name);
		struct operand below = operand(builder, accesses[i], below_name);
		struct naming full = naming;
		char stem[FIGURE_NAME_SIZE];

		if (above.possible.one_sided || below.possible.one_sided)
			continue;
		if (above.now.one_sided || below.now.one_sided)
			above.now = (struct tlbwalk_sum){};
		snprintf(stem, sizeof(stem), "%s%s", accesses[i] ?: "", naming.stem);
		full.stem = stem;
		if (add_ratio(builder, full, above, below, scale, use) && !accesses[i])
			use = USE_DATA;
	}
}

static void consider_rank(struct figures *figures, const struct figure *count)
{
	if (!count || !(count->above.events & figures->snapshot->columns.counted))
		return;
	if (!figures->rank)
		figures->rank = count;
	else if (!figures->second_rank)
		figures->second_rank = count;
}

static void add_counts(struct builder *builder)
{
	struct figures *figures = builder->figures;
	const struct tlbwalk_columns *columns = &builder->configured;
	const struct figure *sums[3], *events[TLBWALK_MAX_COUNTS] = {};
	static const char *const quantities[] = { "walk_cycles", "walks", "tlb_misses" };

	for (size_t i = 0; i < ARRAY_SIZE(quantities); i++)
		sums[i] = add_family(builder, quantities[i], operand(builder, NULL, quantities[i]),
				     USE_TEXT, i ? USE_ALWAYS : 0);
	add_quotients(builder, (struct naming){ "cycles_per_walk", "", "" }, "walk_cycles",
		      "walks", 1);
	add_quotients(builder, (struct naming){ "walk_latency", "", "" }, "walker_cycles",
		      "walks", 1);
	add_quotients(builder, (struct naming){ "miss", "_pct", "%" }, "retired_misses",
		      "retired", 100);
	for (unsigned int i = 0; i < columns->nr; i++) {
		struct tlbwalk_sum sum = columns->column[i].sum;

		events[i] = add_family(builder, columns->column[i].name,
				       (struct operand){ sum, sum },
				       sum.events & ~builder->shown ? USE_TEXT : 0, 0);
	}

	for (size_t i = 0; i < ARRAY_SIZE(quantities); i++)
		consider_rank(figures, sums[i]);
	/* Some CPUs and sets count walks only together with fetches, or only of fetches. */
	for (size_t i = 0; i < ARRAY_SIZE(quantities); i++)
		for (unsigned int at = 0; at < columns->nr; at++)
			if (columns->column[at].sum.events &
			    (operand(builder, "all_", quantities[i]).now.events |
			     operand(builder, "fetch_", quantities[i]).now.events))
				consider_rank(figures, events[at]);
	for (unsigned int i = 0; i < columns->nr; i++)
		consider_rank(figures, events[i]);
	/* When nothing counted, it is still the name of something. */
	figures->rank = figures->rank ?: sums[0] ?: sums[1] ?: sums[2] ?: events[0];
}

static void find_gaps(struct figures *figures)
{
	const struct snapshot *snapshot = figures->snapshot;
	long untracked = process_find_state(snapshot, TLBWALK_PROCESS_UNTRACKED);

	figures->processes_partial = untracked >= 0 &&
				     row_is_active(snapshot, ROW_PROCESS, untracked);
	for (u32 row = 0; row < snapshot->cgroups.nr; row++)
		if (cgroup_is_untracked(snapshot, row) && row_is_active(snapshot, ROW_CGROUP, row))
			figures->cgroups_partial = true;
	for (u32 row = 0; row < snapshot->cpus.nr; row++)
		if (snapshot_cpu(snapshot, row)->flags & TLBWALK_CPU_STALE)
			figures->stale = true;
}

void figures_init(struct figures *figures, const struct snapshot *snapshot)
{
	struct builder builder = { figures, snapshot->columns };

	*figures = (struct figures){ snapshot, xcalloc(MAX_FIGURES, sizeof(*figures->all)) };
	builder.configured.counted = ~0U;
	builder.cycles = operand(&builder, "", "cycles");
	builder.instructions = operand(&builder, "", "instructions");
	add_shares(&builder);
	add_counts(&builder);
	find_gaps(figures);
	for (u32 pmu = 0; pmu < snapshot->nr_pmus; pmu++) {
		figures->on_pmu[pmu] = snapshot->columns;
		tlbwalk_columns_keep_pmu(&figures->on_pmu[pmu], pmu);
	}
}

void figures_release(struct figures *figures)
{
	free(figures->all);
	*figures = (struct figures){};
}
