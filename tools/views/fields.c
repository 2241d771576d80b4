// SPDX-License-Identifier: GPL-2.0-only
/* The columns that identify a row. figures.c keeps their names free. */
#include "views/view.h"

#define FIELD(name, heading, flags, use, get)	{ { name, heading, flags }, NULL, get, use }
/* Where the figures go */
#define FIGURES		{}

static struct cell count_if(bool present, u64 count)
{
	return (struct cell){ present ? CELL_COUNT : CELL_ABSENT, .count = count };
}

static struct cell text(const char *raw)
{
	return (struct cell){ CELL_TEXT, .text = raw };
}

static struct cell text_unless_empty(const char *raw)
{
	return text(*raw ? raw : NULL);
}

static struct cell get_time(struct view *view, u32 row)
{
	return text(view->time);
}

static struct cell get_duration(struct view *view, u32 row)
{
	return count_if(true, view->snapshot->duration_ns);
}

static struct cell get_sorted_by(struct view *view, u32 row)
{
	return text(view->sort ? view->sort->column.name : NULL);
}

static struct cell get_pid(struct view *view, u32 row)
{
	const struct tlbwalk_process *process = snapshot_process(view->snapshot, row);

	return count_if(process_has_pid(process), process->pid);
}

static struct cell get_serial(struct view *view, u32 row)
{
	return count_if(true, snapshot_process(view->snapshot, row)->serial);
}

static struct cell get_process_state(struct view *view, u32 row)
{
	return text(process_state_name(snapshot_process(view->snapshot, row)));
}

static struct cell get_comm(struct view *view, u32 row)
{
	return text(process_name(snapshot_process(view->snapshot, row)));
}

static struct cell get_cgroup_id(struct view *view, u32 row)
{
	u64 id = view->kind == ROW_PROCESS ? snapshot_process(view->snapshot, row)->cgroup_id :
					     snapshot_cgroup(view->snapshot, row)->id;

	return count_if(id && !(view->snapshot->header->flags & TLBWALK_NO_CGROUPS), id);
}

static struct cell get_path(struct view *view, u32 row)
{
	return text(view_cgroup_path(view, view_cgroup_of(view, row)));
}

static struct cell get_label(struct view *view, u32 row)
{
	return text(view_cgroup_label(view, view_cgroup_of(view, row)));
}

static struct cell get_unit(struct view *view, u32 row)
{
	return text_unless_empty(view_cgroup_names(view, view_cgroup_of(view, row))->unit);
}

static struct cell get_pod(struct view *view, u32 row)
{
	return text_unless_empty(view_cgroup_names(view, view_cgroup_of(view, row))->pod_uid);
}

static struct cell get_container(struct view *view, u32 row)
{
	return text_unless_empty(view_cgroup_names(view, view_cgroup_of(view, row))->container_id);
}

static struct cell get_cpu(struct view *view, u32 row)
{
	return count_if(true, snapshot_cpu(view->snapshot, row)->cpu);
}

static struct cell get_cpu_state(struct view *view, u32 row)
{
	u32 flags = snapshot_cpu(view->snapshot, row)->flags;

	if (!(flags & TLBWALK_CPU_ONLINE))
		return text("offline");
	return text(flags & TLBWALK_CPU_ISOLATED ? "isolated" : "online");
}

/* Any other CPU has nothing left to report, however long ago it was read. */
static struct cell get_age(struct view *view, u32 row)
{
	const struct tlbwalk_cpu *cpu = snapshot_cpu(view->snapshot, row);

	return count_if(cpu->flags & TLBWALK_CPU_STALE, cpu->age_ns / NSEC_PER_MSEC);
}

static struct cell get_pmu(struct view *view, u32 row)
{
	return text(view->snapshot->pmus[snapshot_cpu(view->snapshot, row)->pmu].name);
}

static const struct field interval_fields[] = {
	FIELD("time", NULL, 0, USE_CSV, get_time),
	FIELD("duration_ns", NULL, 0, USE_CSV, get_duration),
	FIELD("sorted_by", NULL, 0, USE_CSV, get_sorted_by),
};

static const struct field process_fields[] = {
	FIELD("pid", NULL, 0, USE_ALWAYS, get_pid),
	FIELD("state", NULL, 0, USE_ALWAYS, get_process_state),
	FIGURES,
	FIELD("comm", "COMMAND", TABLE_LEFT, USE_ALWAYS, get_comm),
	FIELD("cgroup_name", "IN", TABLE_LEFT, USE_ALWAYS, get_label),
	FIELD("cgroup", NULL, TABLE_LEFT, USE_DATA, get_path),
	FIELD("cgroup_id", NULL, 0, USE_DATA, get_cgroup_id),
	FIELD("serial", NULL, 0, USE_DATA, get_serial),
	FIELD("unit", NULL, TABLE_LEFT, 0, get_unit),
	FIELD("pod_uid", NULL, TABLE_LEFT, 0, get_pod),
	FIELD("container_id", NULL, TABLE_LEFT, 0, get_container),
};

static const struct field cgroup_fields[] = {
	FIELD("id", NULL, 0, USE_DATA, get_cgroup_id),
	FIGURES,
	FIELD("name", NULL, TABLE_LEFT, USE_ALWAYS, get_label),
	FIELD("path", NULL, TABLE_LEFT, USE_ALWAYS, get_path),
	FIELD("unit", NULL, TABLE_LEFT, USE_DATA, get_unit),
	FIELD("pod_uid", NULL, TABLE_LEFT, USE_DATA, get_pod),
	FIELD("container_id", NULL, TABLE_LEFT, USE_DATA, get_container),
};

static const struct field cpu_fields[] = {
	FIELD("cpu", NULL, 0, USE_ALWAYS, get_cpu),
	FIGURES,
	FIELD("age_ms", NULL, 0, USE_DATA, get_age),
	FIELD("state", NULL, TABLE_LEFT, USE_ALWAYS, get_cpu_state),
	FIELD("pmu", NULL, TABLE_LEFT, USE_DATA, get_pmu),
};

static void add_figures(struct view *view)
{
	for (size_t i = 0; i < view->figures.nr; i++) {
		const struct figure *figure = &view->figures.all[i];

		view->fields[view->nr_fields++] = (struct field){ figure_column(figure), figure,
								  .use = figure->use };
	}
}

static void add_field(struct view *view, struct field field)
{
	/* Under the name "pid", a script or a person would take it for one of ours. */
	if (field.get == get_pid && view->foreign_pids)
		field.column.name = "host_pid";
	if ((field.get == get_age && view->figures.stale) ||
	    (field.get == get_pmu && view->snapshot->nr_pmus > 1))
		field.use |= USE_TEXT;
	if (field.get == get_label && (view->snapshot->header->flags & TLBWALK_NO_CGROUPS))
		field.use &= ~USE_TEXT;
	view->fields[view->nr_fields++] = field;
}

static void add_fields(struct view *view, const struct field *fields, size_t nr)
{
	view->fields = xreallocarray(view->fields, view->nr_fields + nr + view->figures.nr,
				     sizeof(*fields));
	for (size_t i = 0; i < nr; i++) {
		if (fields[i].get)
			add_field(view, fields[i]);
		else
			add_figures(view);
	}
}

void view_add_fields(struct view *view)
{
	add_fields(view, interval_fields, ARRAY_SIZE(interval_fields));
	if (view->kind == ROW_PROCESS)
		add_fields(view, process_fields, ARRAY_SIZE(process_fields));
	else if (view->kind == ROW_CPU)
		add_fields(view, cpu_fields, ARRAY_SIZE(cpu_fields));
	else
		add_fields(view, cgroup_fields, ARRAY_SIZE(cgroup_fields));
}
