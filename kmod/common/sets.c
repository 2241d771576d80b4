// SPDX-License-Identifier: GPL-2.0-only
/*
 * The named sets. A core has its own "default" and "wide". For any other name
 * it gets the first row below whose events it has and can count at once.
 *
 *	?column	only if the core has it, and room for it beside the NMI watchdog
 *	*	the core's best walk event: the second of its default set
 *
 * The module gives up events from the end of a set when counters are short.
 */
#include "models.h"
#include "text.h"

static const struct {
	const char *name;
	const char *columns;
} sets[] = {
	{ "default", NULL },
	{ "wide", NULL },

	{ "walks", "cycles data_walks ?fetch_walks ?instructions" },
	{ "walks", "cycles load_walks store_walks ?fetch_walks ?instructions" },

	{ "loads", "cycles load_walks load_retired_misses load_retired load_walks_started" },
	{ "loads", "cycles load_walks load_retired_misses load_retired" },
	{ "loads", "cycles * load_retired_misses load_retired" },
	{ "loads", "cycles load_retired_misses load_retired" },
	{ "stores", "cycles store_walks store_retired_misses store_retired store_walks_started" },
	{ "stores", "cycles store_walks store_retired_misses store_retired" },
	{ "stores", "cycles data_walks store_retired_misses store_retired data_walks_started" },
	{ "stores", "cycles * store_retired_misses store_retired" },

	{ "pages", "cycles data_walks data_walks_4k ?data_walks_2m ?data_walks_1g" },
	{ "pages", "cycles data_walks data_walks_large ?data_walks_small" },
	{ "pages", "cycles load_walks load_walks_4k ?load_walks_2m ?load_walks_1g" },
	{ "pages", "cycles load_walks load_walks_large" },
	{ "store_pages", "cycles store_walks store_walks_4k ?store_walks_2m ?store_walks_1g" },
	{ "fetch_pages", "cycles fetch_walks fetch_walks_4k ?fetch_walks_2m ?fetch_walks_1g" },
	{ "fetch_pages", "cycles fetch_walks fetch_walks_large ?fetch_walks_small" },

	{ "fills", "cycles * all_walker_fills_dram data_accesses all_walker_fills" },
	{ "fills", "cycles * data_walker_fills_dram data_walker_fills_l3" },
	{ "fills", "cycles * all_walker_l2_misses ?all_walker_l2_requests" },
	{ "fill_sources",
	  "cycles * all_walker_fills_dram all_walker_fills_l3 all_walker_fills_l2 all_walker_fills_remote_cache"
	},
	{ "fill_sources",
	  "cycles data_walker_fills_dram data_walker_fills_l3 data_walker_fills_l2 data_walker_fills_l1"
	},
	{ "fill_sources", "cycles * data_walker_fills_l2 data_walker_fills_l1 ?store_walk_cycles" },

	{ "walkers", "cycles * data_walks_started fetch_walks_started all_walks_started" },
	{ "walkers", "cycles * data_walker_steps fetch_walks fetch_walker_steps" },

	{ "stlb", "cycles data_walks data_stlb_hits ?fetch_stlb_hits ?fetch_walks" },
	{ "stlb",
	  "cycles load_walks load_stlb_hits ?store_stlb_hits ?store_walks ?fetch_stlb_hits" },
	{ "stlb", "cycles * load_stlb_hits store_stlb_hits ?store_walk_cycles ?fetch_stlb_hits" },
	{ "stlb", "cycles data_walks data_l1_tlb_misses fetch_walks fetch_l1_tlb_misses" },

	{ "nested", "cycles * all_nested_walk_cycles ?store_walk_cycles" },
	{ "nested", "cycles * all_nested_walker_cycles ?store_walk_cycles" },

	{ "flushes",
	  "cycles * all_stlb_flushes ?data_tlb_flushes ?fetch_tlb_flushes ?store_walk_cycles" },
	{ "flushes", "cycles * all_tlb_flushes" },
	{ "flushes", "cycles * fetch_tlb_flushes" },

	{ "stalls", "cycles * load_walk_stall_cycles load_tlb_stall_cycles ?store_walk_cycles" },
	{ "stalls", "cycles * data_tlb_stall_cycles fetch_tlb_stall_cycles" },
};

const char *tlbwalk_set_name(unsigned int index)
{
	size_t row;

	for (row = 0; row < ARRAY_SIZE(sets); row++)
		if ((!row || strcmp(sets[row].name, sets[row - 1].name) != 0) && !index--)
			return sets[row].name;
	return NULL;
}

static const struct tlbwalk_model_event *find(const struct tlbwalk_model *model,
					      struct tlbwalk_text column)
{
	char name[TLBWALK_NAME_SIZE];

	if (tlbwalk_text_is(column, "*")) {
		struct tlbwalk_text rest = tlbwalk_text(model->core->default_set);

		tlbwalk_text_cut(&rest, ' ', &column);
		tlbwalk_text_cut(&rest, ' ', &column);
	}
	snprintf(name, sizeof(name), "%.*s", (int)column.length, column.start);
	return tlbwalk_model_event(model, name + (name[0] == '?'));
}

static unsigned int resolve(const struct tlbwalk_model *model, const char *columns,
			    const struct tlbwalk_model_event **events)
{
	struct tlbwalk_text column, rest = tlbwalk_text(columns);
	unsigned int nr = 0;

	while (nr < TLBWALK_MAX_EVENTS && tlbwalk_text_cut(&rest, ' ', &column)) {
		bool optional = column.start[0] == '?';

		events[nr] = find(model, column);
		if (events[nr] && tlbwalk_model_fits(model, events, nr + 1, optional))
			nr++;
		else if (!optional)
			return 0;
	}
	return nr;
}

unsigned int tlbwalk_model_set_events(const struct tlbwalk_model *model, const char *set,
				      const struct tlbwalk_model_event *events[TLBWALK_MAX_EVENTS])
{
	struct tlbwalk_text name = tlbwalk_text(set);
	unsigned int nr = 0;
	size_t row;

	if (tlbwalk_text_is(name, "default"))
		return resolve(model, model->core->default_set, events);
	if (tlbwalk_text_is(name, "wide"))
		return resolve(model, model->core->wide_set, events);
	for (row = 0; !nr && row < ARRAY_SIZE(sets); row++)
		if (sets[row].columns && tlbwalk_text_is(name, sets[row].name))
			nr = resolve(model, sets[row].columns, events);
	return nr;
}

static void list_sets(const struct tlbwalk_model *model, const char *set, char *error)
{
	const struct tlbwalk_model_event *events[TLBWALK_MAX_EVENTS];
	char quote[TLBWALK_QUOTE_SIZE];
	unsigned int i;

	snprintf(error, TLBWALK_ERROR_SIZE, "no set %s on this CPU (%s); it has:",
		 tlbwalk_text_quote(tlbwalk_text(set), quote), model->name);
	for (i = 0; tlbwalk_set_name(i); i++) {
		size_t used = strlen(error);

		if (tlbwalk_model_set_events(model, tlbwalk_set_name(i), events))
			snprintf(error + used, TLBWALK_ERROR_SIZE - used, " %s",
				 tlbwalk_set_name(i));
	}
}

int tlbwalk_model_set(const struct tlbwalk_model *model, const char *set, u32 raw_type,
		      struct tlbwalk_spec specs[TLBWALK_MAX_EVENTS],
		      char error[TLBWALK_ERROR_SIZE])
{
	const struct tlbwalk_model_event *events[TLBWALK_MAX_EVENTS];
	unsigned int i, nr = tlbwalk_model_set_events(model, set, events);

	if (!nr) {
		list_sets(model, set, error);
		return -ENOENT;
	}
	for (i = 0; i < nr; i++)
		tlbwalk_model_event_spec(events[i], raw_type, &specs[i]);
	return (int)nr;
}
