// SPDX-License-Identifier: GPL-2.0-only
/* Intel's Atom line, which also gives hybrid CPUs their efficient cores. */
#include "table_intel.h"

static const struct tlbwalk_model_event page_walks[] = {
	EVENT("data_walk_cycles", 0x0105, "PAGE_WALKS.D_SIDE_CYCLES"),
	EVENT("fetch_walk_cycles", 0x0205, "PAGE_WALKS.I_SIDE_CYCLES"),
	EVENT("all_walk_cycles", 0x0305, "PAGE_WALKS.CYCLES"),
	{}
};

static const struct tlbwalk_model_event silvermont[] = {
	EVENT("data_walks", 0x40105, "PAGE_WALKS.D_SIDE_WALKS"),
	EVENT("fetch_walks", 0x40205, "PAGE_WALKS.I_SIDE_WALKS"),
	EVENT("all_walks", 0x40305, "PAGE_WALKS.WALKS"),
	EVENT("load_retired_misses", 0x0804, "MEM_UOPS_RETIRED.DTLB_MISS_LOADS"),
	EVENT("load_retired", 0x4004, "MEM_UOPS_RETIRED.ALL_LOADS"),
	EVENT("store_retired", 0x8004, "MEM_UOPS_RETIRED.ALL_STORES"),
	{}
};

/* The one core where, with the watchdog on, no set can leave a counter free */
const struct tlbwalk_core tlbwalk_silvermont = {
	.events = { tlbwalk_intel_fixed, page_walks, silvermont },
	.default_set = "cycles data_walk_cycles",
	.wide_set = "cycles data_walk_cycles instructions",
	.counters = 2,
};

static const struct tlbwalk_model_event goldmont_retired[] = {
	RETIRED("MEM_UOPS_RETIRED", "DTLB_MISS", TLBWALK_PEBS_ADDRESS),
	EVENT("data_retired_misses", 0x13d0, "MEM_UOPS_RETIRED.DTLB_MISS", TLBWALK_PEBS_ADDRESS),
	{}
};

const struct tlbwalk_core tlbwalk_goldmont = {
	.events = { tlbwalk_intel_fixed, page_walks, goldmont_retired },
	.default_set = "cycles data_walk_cycles fetch_walk_cycles",
	.wide_set = "cycles data_walk_cycles fetch_walk_cycles data_retired_misses instructions",
	.counters = 4,
};

/* Intel lists only the sum over walkers here. This is how it defines WALK_ACTIVE elsewhere. */
#define ACTIVE		"walk_cycles", CMASK_1 | 0x1000, "WALK_PENDING:cmask=1", TLBWALK_INFERRED

static const struct tlbwalk_model_event active[] = {
	EACH(ACTIVE),
	{}
};

static const struct tlbwalk_model_event stlb_flushes[] = {
	EVENT("all_stlb_flushes", 0x20bd, "TLB_FLUSHES.STLB_ANY"),
	{}
};

static const struct tlbwalk_model_event goldmont_plus[] = {
	EACH("walks", 0x0e00, "WALK_COMPLETED_*"),
	EACH("walks_1g", 0x0800, "WALK_COMPLETED_1GB"),
	{}
};

const struct tlbwalk_core tlbwalk_goldmont_plus = {
	.events = { tlbwalk_intel_fixed, active, tlbwalk_intel_pending, goldmont_plus,
		    tlbwalk_intel_4k, tlbwalk_intel_2m, goldmont_retired, tlbwalk_intel_ept_pending,
		    stlb_flushes },
	FOUR_COUNTERS,
};

static const struct tlbwalk_model_event tremont[] = {
	FETCH("walks_1g", 0x0800, "WALK_COMPLETED_1G"),
	{}
};

const struct tlbwalk_core tlbwalk_tremont = {
	.events = { tlbwalk_intel_fixed, active, tlbwalk_intel_pending, tlbwalk_intel_walks,
		    tlbwalk_intel_4k, tlbwalk_intel_2m, tlbwalk_intel_data_1g, tremont,
		    tlbwalk_intel_stlb_hits, goldmont_retired, tlbwalk_intel_ept_pending },
	FOUR_COUNTERS,
};

static const struct tlbwalk_model_event retired[] = {
	RETIRED("MEM_UOPS_RETIRED", "STLB_MISS", TLBWALK_PEBS_ADDRESS),
	EVENT("data_retired_misses", 0x13d0, "MEM_UOPS_RETIRED.STLB_MISS", TLBWALK_PEBS_ADDRESS),
	{}
};

static const struct tlbwalk_model_event stalls[] = {
	EVENT("load_walk_stall_cycles", 0xa005, "LD_HEAD.PGWALK_AT_RET"),
	EVENT("load_tlb_stall_cycles", 0x9005, "LD_HEAD.DTLB_MISS_AT_RET"),
	{}
};

static const struct tlbwalk_model_event fetch_started[] = {
	FETCH("walks_started", 0x0100, "MISS_CAUSED_WALK"),
	{}
};

const struct tlbwalk_core tlbwalk_gracemont = {
	.events = { tlbwalk_intel_fixed, tlbwalk_intel_walks, stalls, fetch_started, retired },
	.default_set = "cycles load_walks store_walks load_walk_stall_cycles",
	.wide_set = "cycles load_walks store_walks load_walk_stall_cycles fetch_walks instructions",
	.counters = 6,
};

const struct tlbwalk_core tlbwalk_crestmont = {
	.events = { tlbwalk_intel_fixed, active, tlbwalk_intel_pending, tlbwalk_intel_walks, stalls,
		    tlbwalk_intel_4k, tlbwalk_intel_2m, fetch_started, tlbwalk_intel_stlb_hits,
		    retired },
	EIGHT_EVENTS,
	.counters = 8,
};

static const struct tlbwalk_model_event started[] = {
	EACH("walks_started", 0x0100, "MISS_CAUSED_WALK"),
	{}
};

static const struct tlbwalk_model_event skymont[] = {
	EVENT("data_walker_fills_l1", 0x01bc, "PAGE_WALKER_LOADS.DTLB_L1_HIT"),
	EVENT("data_walker_fills_l2", 0x02bc, "PAGE_WALKER_LOADS.DTLB_L2_HIT"),
	{}
};

const struct tlbwalk_core tlbwalk_skymont = {
	.events = { tlbwalk_intel_fixed, active, tlbwalk_intel_pending, tlbwalk_intel_walks, stalls,
		    tlbwalk_intel_4k, tlbwalk_intel_2m, started, tlbwalk_intel_stlb_hits, retired,
		    skymont, stlb_flushes },
	EIGHT_EVENTS,
	.counters = 8,
};

static const struct tlbwalk_model_event darkmont[] = {
	FETCH(ACTIVE),
	FETCH("walker_cycles", 0x1000, "WALK_PENDING"),
	RETIRED("MEM_UOPS_RETIRED", "STLB_MISS", 0),
	EVENT("data_retired_misses", 0x13d0, "MEM_UOPS_RETIRED.STLB_MISS"),
	{}
};

const struct tlbwalk_core tlbwalk_darkmont = {
	.events = { tlbwalk_intel_fixed, tlbwalk_intel_walks, tlbwalk_intel_4k, started,
		    tlbwalk_intel_stlb_hits, darkmont },
	.default_set = "cycles load_walks store_walks fetch_walks",
	.wide_set = "cycles load_walks store_walks fetch_walks fetch_walk_cycles instructions",
	.counters = 8,
};

static const struct tlbwalk_model_event arctic_wolf[] = {
	LOAD_STORE(ACTIVE),
	LOAD_STORE("walker_cycles", 0x1000, "WALK_PENDING"),
	LOAD_STORE("stlb_hits", 0x6000, "STLB_HIT"),
	FETCH("stlb_hits", 0x2000, "STLB_HIT"),
	{}
};

const struct tlbwalk_core tlbwalk_arctic_wolf = {
	.events = { tlbwalk_intel_fixed, arctic_wolf, stalls, started, tlbwalk_intel_4k },
	.default_set = SHARE " load_walk_stall_cycles",
	.wide_set = SHARE
		    " load_walk_stall_cycles load_walks_started store_walks_started instructions",
	.counters = 8,
};
