// SPDX-License-Identifier: GPL-2.0-only
/* AMD and Hygon count walks but no walk cycles, and have no fixed counters. */
#include "table.h"

static const struct tlbwalk_model_event before_zen[] = {
	EVENT("cycles", 0x0076, "CPU_CLK_UNHALTED"),
	EVENT("instructions", 0x00c0, "RETIRED_INSTRUCTIONS", 0, ANY_COUNTER),
	EVENT("data_accesses", 0x0040, "DATA_CACHE_ACCESSES", 0, ANY_COUNTER),
	EVENT("fetch_walks_4k", 0x0185, "L1_ITLB_MISS_AND_L2_ITLB_MISS.4K_PAGE_FETCHES"),
	EVENT("fetch_walks_2m", 0x0285, "L1_ITLB_MISS_AND_L2_ITLB_MISS.2M_PAGE_FETCHES"),
	EVENT("fetch_stlb_hits", 0x0084, "L1_ITLB_MISS_AND_L2_ITLB_HIT"),
	EVENT("all_walker_l2_requests", 0x047d, "REQUESTS_TO_L2.TLB_WALK"),
	EVENT("all_walker_l2_misses", 0x047e, "L2_CACHE_MISS.TLB_WALK"),
	{}
};

static const struct tlbwalk_model_event amd_10h[] = {
	EVENT("data_walks", 0x0746, "L1_DTLB_AND_L2_DTLB_MISS.*_TLB_RELOAD"),
	EVENT("data_walks_4k", 0x0146, "L1_DTLB_AND_L2_DTLB_MISS.4K_TLB_RELOAD"),
	EVENT("data_walks_2m", 0x0246, "L1_DTLB_AND_L2_DTLB_MISS.2M_TLB_RELOAD"),
	EVENT("data_walks_1g", 0x0446, "L1_DTLB_AND_L2_DTLB_MISS.1G_TLB_RELOAD"),
	EVENT("fetch_walks", 0x0385, "L1_ITLB_MISS_AND_L2_ITLB_MISS.*_PAGE_FETCHES"),
	EVENT("data_stlb_hits", 0x0745, "L1_DTLB_MISS_AND_L2_DTLB_HIT.*_TLB_HIT"),
	EVENT("all_tlb_flushes", 0x0054, "GLOBAL_TLB_FLUSHES"),
	{}
};

const struct tlbwalk_core tlbwalk_amd_10h = {
	.events = { before_zen, amd_10h },
	.default_set = "cycles data_walks",
	.wide_set = "cycles data_walks fetch_walks",
	.counters = 4,
};

static const struct tlbwalk_model_event amd_15h[] = {
	EVENT("data_walks", 0x0746, "UNIFIED_TLB_MISS.*_DATA"),
	EVENT("data_walks_4k", 0x0146, "UNIFIED_TLB_MISS.4K_DATA"),
	EVENT("data_walks_2m", 0x0246, "UNIFIED_TLB_MISS.2M_DATA"),
	EVENT("data_walks_1g", 0x0446, "UNIFIED_TLB_MISS.1GB_DATA"),
	EVENT("fetch_walks", 0x0785, "L1_ITLB_MISS_AND_L2_ITLB_MISS.*_PAGE_FETCHES"),
	EVENT("fetch_walks_1g", 0x0485, "L1_ITLB_MISS_AND_L2_ITLB_MISS.1G_PAGE_FETCHES"),
	EVENT("all_walks", 0x7746, "UNIFIED_TLB_MISS.*"),
	EVENT("data_stlb_hits", 0x0745, "UNIFIED_TLB_HIT.*_DATA"),
	{}
};

/* Cycles, and so the watchdog, share the first three counters with the TLB events. */
const struct tlbwalk_core tlbwalk_amd_15h = {
	.events = { before_zen, amd_15h },
	.default_set = "cycles data_walks",
	.wide_set = "cycles data_walks instructions data_accesses",
	.counters = 6,
	.tlb_counters = 3,
};

static const struct tlbwalk_model_event zen[] = {
	EVENT("cycles", 0x0076, "ls_not_halted_cyc"),
	EVENT("instructions", 0x00c0, "ex_ret_instr"),
	EVENT("data_walks", 0xf045, "ls_l1_d_tlb_miss.tlb_reload_*_miss"),
	EVENT("data_walks_4k", 0x1045, "ls_l1_d_tlb_miss.tlb_reload_4k_l2_miss"),
	EVENT("data_walks_2m", 0x4045, "ls_l1_d_tlb_miss.tlb_reload_2m_l2_miss"),
	EVENT("data_walks_1g", 0x8045, "ls_l1_d_tlb_miss.tlb_reload_1g_l2_miss"),
	EVENT("data_stlb_hits", 0x0f45, "ls_l1_d_tlb_miss.tlb_reload_*_hit"),
	EVENT("fetch_stlb_hits", 0x0084, "bp_l1_tlb_miss_l2_*hit"),
	EVENT("data_l1_tlb_misses", 0xff45, "ls_l1_d_tlb_miss.all"),
	EVENT("data_accesses", 0x0729, "ls_dispatch.*"),
	EVENT("load_accesses", 0x0129, "ls_dispatch.ld_dispatch"),
	EVENT("store_accesses", 0x0229, "ls_dispatch.store_dispatch"),
	{}
};

static const struct tlbwalk_model_event table_walker[] = {
	EVENT("data_walks_started", 0x0346, "ls_tablewalker.dside"),
	EVENT("fetch_walks_started", 0x0c46, "ls_tablewalker.iside"),
	EVENT("all_walks_started", 0x0f46, "ls_tablewalker.*side"),
	{}
};

/* AMD's lists give this event three different unit masks. */
static const struct tlbwalk_model_event early_flushes[] = {
	EVENT("all_tlb_flushes", 0xdf78, "all_tlbs_flushed", TLBWALK_INFERRED),
	{}
};

/* Only AMD's register reference for family 17h, models 00h to 2Fh, has the fills. */
#define FILLS(source, mask, unit) \
	EVENT("all_walker_fills" source, (mask) | 0x5b, "LsTwDcFills." unit, TLBWALK_INFERRED)

static const struct tlbwalk_model_event zen1_hygon[] = {
	EVENT("data_walks_coalesced", 0x2045, "ls_l1_d_tlb_miss.tlb_reload_32k_l2_miss"),
	FILLS("", 0x5b00, "*"),
	FILLS("_l2", 0x0100, "MABRESP_LCL_L2"),
	FILLS("_l3", 0x0200, "LS_MABRESP_LCL_CACHE"),
	FILLS("_remote_cache", 0x1000, "LS_MABRESP_RMT_CACHE"),
	FILLS("_dram", 0x4800, "LS_MABRESP_*_DRAM"),
	FILLS("_local_dram", 0x0800, "LS_MABRESP_LCL_DRAM"),
	FILLS("_remote_dram", 0x4000, "LS_MABRESP_RMT_DRAM"),
	{}
};

static const struct tlbwalk_model_event zen1[] = {
	EVENT("fetch_walks", 0x0785, "l2_itlb_misses"),
	{}
};

#define ZEN_SETS	.default_set = "cycles data_walks fetch_walks", \
			.wide_set = "cycles data_walks fetch_walks instructions data_stlb_hits", \
			.counters = 6

const struct tlbwalk_core tlbwalk_zen1 = {
	.events = { zen, zen1, table_walker, zen1_hygon, early_flushes },
	ZEN_SETS,
};

/* As in the kernel's generic events for Hygon; the rest is taken to be as on Zen 1. */
static const struct tlbwalk_model_event hygon[] = {
	EVENT("fetch_walks", 0xff85, "bp_l1_tlb_miss_l2_miss"),
	{}
};

const struct tlbwalk_core tlbwalk_hygon = {
	.events = { zen, hygon, table_walker, zen1_hygon, early_flushes },
	ZEN_SETS,
};

static const struct tlbwalk_model_event from_zen2[] = {
	EVENT("data_walks_coalesced", 0x2045, "ls_l1_d_tlb_miss.tlb_reload_coalesced_page_miss"),
	EVENT("fetch_walks_4k", 0x0185, "bp_l1_tlb_miss_l2_tlb_miss.if4k"),
	EVENT("fetch_walks_2m", 0x0285, "bp_l1_tlb_miss_l2_tlb_miss.if2m"),
	EVENT("fetch_walks_1g", 0x0485, "bp_l1_tlb_miss_l2_tlb_miss.if1g"),
	{}
};

static const struct tlbwalk_model_event zen2[] = {
	EVENT("fetch_walks", 0x0785, "bp_l1_tlb_miss_l2_tlb_miss.*"),
	{}
};

const struct tlbwalk_core tlbwalk_zen2 = {
	.events = { zen, zen2, from_zen2, table_walker, early_flushes },
	ZEN_SETS,
};

static const struct tlbwalk_model_event from_zen3[] = {
	EVENT("fetch_walks", 0x0f85, "bp_l1_tlb_miss_l2_tlb_miss.*"),
	EVENT("fetch_walks_coalesced", 0x0885, "bp_l1_tlb_miss_l2_tlb_miss.coalesced_4k"),
	EVENT("all_tlb_flushes", 0xff78, "all_tlbs_flushed"),
	{}
};

const struct tlbwalk_core tlbwalk_zen3 = {
	.events = { zen, from_zen3, from_zen2, table_walker },
	ZEN_SETS,
};

const struct tlbwalk_core tlbwalk_zen4 = {
	.events = { zen, from_zen3, from_zen2 },
	ZEN_SETS,
};
