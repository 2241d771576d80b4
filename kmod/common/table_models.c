// SPDX-License-Identifier: GPL-2.0-only
/* Which CPU has which core. The first row that matches holds. */
#include "table.h"

#define MODEL(maker, group, title, kind, ids, ...) \
	{ .name = title, .core = &tlbwalk_##kind, .vendor = TLBWALK_##maker, .family = group, \
	  .numbers = ids, __VA_ARGS__ }

#define INTEL(...)	MODEL(INTEL, 6, __VA_ARGS__)

/*
 * A hybrid CPU whose PMU is plain "cpu" matches no row. An old kernel or a
 * hypervisor hides the kind of core then, and the kinds have different codes.
 */
#define P_CORE		.pmu = "cpu_core"
#define E_CORE		.pmu = "cpu_atom"
#define ONE_SOURCE	.flags = TLBWALK_ONE_SOURCE

static const struct tlbwalk_model models[] = {
	INTEL("nehalemep", nehalem, "1a,1e,1f"),
	INTEL("nehalemex", nehalem, "2e"),
	INTEL("westmereep-sp", westmere, "25"),
	INTEL("westmereep-dp", westmere, "2c"),
	INTEL("westmereex", westmere, "2f"),
	INTEL("sandybridge", sandy_bridge, "2a"),
	INTEL("jaketown", sandy_bridge, "2d"),
	INTEL("ivybridge", ivy_bridge, "3a"),
	INTEL("ivytown", ivy_bridge, "3e"),
	INTEL("haswell", haswell, "3c,45,46"),
	INTEL("haswellx", haswell, "3f"),
	INTEL("broadwell", broadwell, "3d,47"),
	INTEL("broadwellx", broadwell, "4f"),
	INTEL("broadwellde", broadwell, "56"),
	INTEL("skylake", skylake, "4e,5e,8e,9e,a5,a6"),
	INTEL("cascadelakex", skylake, "55", .first_stepping = 5),
	INTEL("skylakex", skylake, "55"),
	INTEL("icelake", sunny_cove, "7d,7e"),
	INTEL("icelakex", sunny_cove, "6a,6c"),
	INTEL("tigerlake", sunny_cove, "8c,8d"),
	INTEL("rocketlake", sunny_cove, "a7"),
	INTEL("sapphirerapids", golden_cove, "8f"),
	INTEL("emeraldrapids", golden_cove, "cf"),
	INTEL("graniterapids", golden_cove, "ad,ae"),

	INTEL("alderlake_goldencove", golden_cove, "97,9a,b7,ba,bf", P_CORE),
	INTEL("alderlake_gracemont", gracemont, "97,9a,b7,ba,bf", E_CORE),
	INTEL("meteorlake_redwoodcove", golden_cove, "aa,ac,b5", P_CORE),
	INTEL("meteorlake_crestmont", crestmont, "aa,ac,b5", E_CORE),
	INTEL("lunarlake_lioncove", lion_cove, "bd", P_CORE, ONE_SOURCE),
	INTEL("lunarlake_skymont", skymont, "bd", E_CORE, ONE_SOURCE),
	INTEL("arrowlake_lioncove", lion_cove, "c5,c6", P_CORE, ONE_SOURCE),
	INTEL("arrowlake_skymont", skymont, "c5,c6", E_CORE, ONE_SOURCE),
	INTEL("arrowlake_crestmont", crestmont, "c5", .pmu = "cpu_lowpower", ONE_SOURCE),
	INTEL("pantherlake_cougarcove", lion_cove, "cc,d5,e5", P_CORE, ONE_SOURCE),
	INTEL("pantherlake_darkmont", darkmont, "cc,d5,e5", E_CORE, ONE_SOURCE),
	MODEL(INTEL, 0x12, "novalake_coyotecove", coyote_cove, "01,03", P_CORE, ONE_SOURCE),
	MODEL(INTEL, 0x12, "novalake_arcticwolf", arctic_wolf, "01,03", E_CORE, ONE_SOURCE),

	INTEL("silvermont", silvermont, "37,4a,4c,4d,5a"),
	INTEL("goldmont", goldmont, "5c,5f"),
	INTEL("goldmontplus", goldmont_plus, "7a"),
	INTEL("snowridgex", tremont, "86"),
	INTEL("elkhartlake", tremont, "96,9c"),
	INTEL("alderlaken", gracemont, "be"),
	INTEL("sierraforest", crestmont, "af"),
	INTEL("grandridge", crestmont, "b6"),
	INTEL("clearwaterforest", darkmont, "dd", ONE_SOURCE),

	MODEL(AMD, 0x10, "fam10h", amd_10h, "00-ff"),
	MODEL(AMD, 0x15, "fam15h", amd_15h, "00-ff"),
	MODEL(AMD, 0x17, "zen1", zen1, "00-2f,50-5f"),
	MODEL(AMD, 0x17, "zen2", zen2, "30-4f,60-7f,90-91,a0-af"),
	MODEL(AMD, 0x19, "zen3", zen3, "00-0f,20-5f"),
	MODEL(AMD, 0x19, "zen4", zen4, "10-1f,60-af"),
	MODEL(AMD, 0x1a, "zen5", zen4, "00-2f,40-4f,60-7f,d0-d7"),
	MODEL(AMD, 0x1a, "zen6", zen4, "50-5f,80-af,c0-cf,d8-ef", ONE_SOURCE),
	MODEL(HYGON, 0x18, "hygon", hygon, "00-ff", ONE_SOURCE),

	MODEL(ARM, 0x41, "neoverse-n1", neoverse, "d0c"),
	MODEL(ARM, 0x41, "neoverse-n2", neoverse, "d49"),
	MODEL(ARM, 0x41, "neoverse-n3", neoverse_3, "d8e", ONE_SOURCE),
	MODEL(ARM, 0x41, "neoverse-v1", neoverse, "d40"),
	MODEL(ARM, 0x41, "neoverse-v2", neoverse, "d4f"),
	MODEL(ARM, 0x41, "neoverse-v3", neoverse_3, "d84", ONE_SOURCE),
	MODEL(ARM, 0x41, "neoverse-v3ae", neoverse_3, "d83", ONE_SOURCE),
	MODEL(ARM, 0xc0, "ampereone", ampere_one, "ac3"),
	MODEL(ARM, 0xc0, "ampereonex", ampere_one_x, "ac4"),
	/* The kernel's PMUv3 driver names its PMUs armv8_* and armv9_*; Apple's is another. */
	MODEL(ARM, 0, "pmuv3", pmuv3, NULL, .pmu = "armv"),

	MODEL(RISCV, 0, "riscv", riscv, NULL),
	MODEL(OTHER_VENDOR, 0, "unknown", generic, NULL),
};

const struct tlbwalk_model *tlbwalk_model_at(unsigned int index)
{
	return index < ARRAY_SIZE(models) ? &models[index] : NULL;
}
