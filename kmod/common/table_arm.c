// SPDX-License-Identifier: GPL-2.0-only
/* Arm's PMUv3. The cycle counter is its only fixed one. */
#include "table.h"

/* The architecture fixes what these codes mean. A core that lacks one counts nothing. */
static const struct tlbwalk_model_event common[] = {
	EVENT("cycles", 0x0011, "CPU_CYCLES", TLBWALK_FIXED_COUNTER),
	EVENT("instructions", 0x0008, "INST_RETIRED"),
	EVENT("data_walks", 0x0034, "DTLB_WALK"),
	EVENT("fetch_walks", 0x0035, "ITLB_WALK"),
	EVENT("data_l1_tlb_misses", 0x0005, "L1D_TLB_REFILL"),
	EVENT("fetch_l1_tlb_misses", 0x0002, "L1I_TLB_REFILL"),
	EVENT("data_accesses", 0x0013, "MEM_ACCESS"),
	{}
};

#define WALKS		"cycles data_walks fetch_walks"

/* Cores older than Armv8.2 have no walk events, so the default has the L1 TLB's misses too. */
const struct tlbwalk_core tlbwalk_pmuv3 = {
	.events = { common },
	.default_set = WALKS " data_l1_tlb_misses",
	.wide_set = WALKS " data_l1_tlb_misses instructions data_accesses",
	.counters = 6,
};

static const struct tlbwalk_model_event speculative[] = {
	EVENT("load_accesses", 0x0070, "LD_SPEC"),
	EVENT("store_accesses", 0x0071, "ST_SPEC"),
	{}
};

const struct tlbwalk_core tlbwalk_neoverse = {
	.events = { common, speculative },
	.default_set = WALKS " instructions",
	.wide_set = WALKS " instructions data_l1_tlb_misses data_accesses",
	.counters = 6,
};

static const struct tlbwalk_model_event stalls[] = {
	EVENT("data_tlb_stall_cycles", 0x8167, "STALL_BACKEND_TLB"),
	EVENT("fetch_tlb_stall_cycles", 0x815c, "STALL_FRONTEND_TLB"),
	{}
};

static const struct tlbwalk_model_event neoverse_3[] = {
	EVENT("data_walker_cycles", 0x8128, "DTLB_WALK_PERCYC"),
	EVENT("fetch_walker_cycles", 0x8129, "ITLB_WALK_PERCYC"),
	EVENT("data_walker_steps", 0x8136, "DTLB_STEP"),
	EVENT("fetch_walker_steps", 0x8137, "ITLB_STEP"),
	EVENT("data_walks_large", 0x8138, "DTLB_WALK_LARGE"),
	EVENT("fetch_walks_large", 0x8139, "ITLB_WALK_LARGE"),
	EVENT("data_walks_small", 0x813a, "DTLB_WALK_SMALL"),
	EVENT("fetch_walks_small", 0x813b, "ITLB_WALK_SMALL"),
	{}
};

const struct tlbwalk_core tlbwalk_neoverse_3 = {
	.events = { common, neoverse_3, stalls, speculative },
	.default_set = WALKS " data_walker_cycles",
	.wide_set = WALKS " data_walker_cycles data_tlb_stall_cycles instructions",
	.counters = 6,
};

static const struct tlbwalk_model_event ampere[] = {
	EVENT("data_walker_steps", 0xd80d, "MMU_D_WALK_STEPS"),
	EVENT("fetch_walker_steps", 0xd90d, "MMU_I_WALK_STEPS"),
	EVENT("load_retired", 0x0006, "LD_RETIRED"),
	EVENT("store_retired", 0x0007, "ST_RETIRED"),
	{}
};

static const struct tlbwalk_model_event ampere_one[] = {
	EVENT("data_tlb_stall_cycles", 0xd20e, "STALL_BACKEND_TLB"),
	EVENT("fetch_tlb_stall_cycles", 0xd20c, "STALL_FRONTEND_TLB"),
	{}
};

#define AMPERE_SETS \
	.default_set = WALKS " data_tlb_stall_cycles", \
	.wide_set = WALKS " data_tlb_stall_cycles fetch_tlb_stall_cycles instructions", \
	.counters = 6

const struct tlbwalk_core tlbwalk_ampere_one = {
	.events = { common, ampere_one, ampere, speculative },
	AMPERE_SETS,
};

const struct tlbwalk_core tlbwalk_ampere_one_x = {
	.events = { common, stalls, ampere, speculative },
	AMPERE_SETS,
};
