/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the files of the table share. A row of a list of events is
 *
 *	EVENT(column, config, vendor's name[, flags[, counters]])
 *
 * In a vendor's name, * stands for all unit masks that match, taken together.
 */
#ifndef TLBWALK_COMMON_TABLE_H
#define TLBWALK_COMMON_TABLE_H

#include "models.h"

#define EVENT(column, code, ...) { .name = column, .config = code, .vendor_name = __VA_ARGS__ }
#define ANY_COUNTER	0xff

extern const struct tlbwalk_core
	tlbwalk_nehalem, tlbwalk_westmere, tlbwalk_sandy_bridge, tlbwalk_ivy_bridge,
	tlbwalk_haswell, tlbwalk_broadwell, tlbwalk_skylake, tlbwalk_sunny_cove,
	tlbwalk_golden_cove, tlbwalk_lion_cove, tlbwalk_coyote_cove;

extern const struct tlbwalk_core
	tlbwalk_silvermont, tlbwalk_goldmont, tlbwalk_goldmont_plus, tlbwalk_tremont,
	tlbwalk_gracemont, tlbwalk_crestmont, tlbwalk_skymont, tlbwalk_darkmont,
	tlbwalk_arctic_wolf;

extern const struct tlbwalk_core
	tlbwalk_amd_10h, tlbwalk_amd_15h, tlbwalk_zen1, tlbwalk_zen2, tlbwalk_zen3, tlbwalk_zen4,
	tlbwalk_hygon;

extern const struct tlbwalk_core
	tlbwalk_pmuv3, tlbwalk_neoverse, tlbwalk_neoverse_3, tlbwalk_ampere_one,
	tlbwalk_ampere_one_x;

extern const struct tlbwalk_core tlbwalk_riscv, tlbwalk_generic;

#endif
