// SPDX-License-Identifier: GPL-2.0-only
/* For cores whose raw codes are not known: the kernel or the firmware picks the events. */
#include "table.h"

#define MISSES(cache, op) \
	(PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##op << 8 | \
	 PERF_COUNT_HW_CACHE_RESULT_MISS << 16)

static const struct tlbwalk_model_event generic[] = {
	EVENT("cycles", PERF_COUNT_HW_CPU_CYCLES, "cpu-cycles", TLBWALK_FIXED_COUNTER),
	EVENT("instructions", PERF_COUNT_HW_INSTRUCTIONS, "instructions"),
	EVENT("load_tlb_misses", MISSES(DTLB, READ), "dTLB-load-misses", TLBWALK_GENERIC_CACHE),
	EVENT("store_tlb_misses", MISSES(DTLB, WRITE), "dTLB-store-misses", TLBWALK_GENERIC_CACHE),
	EVENT("fetch_tlb_misses", MISSES(ITLB, READ), "iTLB-load-misses", TLBWALK_GENERIC_CACHE),
	{}
};

#define DATA_MISSES	"cycles load_tlb_misses store_tlb_misses"

/* The numbers of counters are assumptions. The module finds the true ones. */
const struct tlbwalk_core tlbwalk_riscv = {
	.events = { generic },
	.default_set = DATA_MISSES " fetch_tlb_misses",
	.wide_set = DATA_MISSES " fetch_tlb_misses instructions",
	.counters = 6,
};

const struct tlbwalk_core tlbwalk_generic = {
	.events = { generic },
	.default_set = DATA_MISSES,
	.wide_set = DATA_MISSES " fetch_tlb_misses",
	.counters = 4,
};
