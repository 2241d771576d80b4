/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Intel counts the walks of loads, stores and fetches with three event selects
 * and one set of unit masks. An access is its column prefix, its vendor's name
 * and its event select; a quantity is a suffix for each of the three.
 */
#ifndef TLBWALK_COMMON_TABLE_INTEL_H
#define TLBWALK_COMMON_TABLE_INTEL_H

#include "table.h"

#define ROWS(...)	__VA_ARGS__
#define ACCESS(access, event, select, quantity, mask, unit, ...) \
	EVENT(access "_" quantity, (mask) | (select), event "." unit, __VA_ARGS__)

#define LOAD(...)	ACCESS("load", "DTLB_LOAD_MISSES", 0x08, __VA_ARGS__)
#define STORE(...)	ACCESS("store", "DTLB_STORE_MISSES", 0x49, __VA_ARGS__)
#define FETCH(...)	ACCESS("fetch", "ITLB_MISSES", 0x85, __VA_ARGS__)
#define LOAD_STORE(...)	ROWS(LOAD(__VA_ARGS__), STORE(__VA_ARGS__))
#define EACH(...)	ROWS(LOAD_STORE(__VA_ARGS__), FETCH(__VA_ARGS__))

/* Event 0xd0. @group is the vendor's name for it, @miss for the last TLB's misses. */
#define RETIRED(group, miss, ...) \
	ROWS(EVENT("load_retired_misses", 0x11d0, group "." miss "_LOADS", __VA_ARGS__), \
	     EVENT("store_retired_misses", 0x12d0, group "." miss "_STORES", __VA_ARGS__), \
	     EVENT("load_retired", 0x81d0, group ".ALL_LOADS", __VA_ARGS__), \
	     EVENT("store_retired", 0x82d0, group ".ALL_STORES", __VA_ARGS__))

/* Counts the cycles in which an event is at least 1 */
#define CMASK_1		0x1000000

#define SHARE		"cycles load_walk_cycles store_walk_cycles"
#define FULL_SHARE	SHARE " fetch_walk_cycles"

/* With the watchdog on, cycles take a general counter: the share leaves one of four. */
#define FOUR_COUNTERS	.default_set = SHARE, .wide_set = FULL_SHARE " instructions", .counters = 4
#define EIGHT_EVENTS	.default_set = FULL_SHARE, \
			.wide_set = FULL_SHARE " load_walks store_walks fetch_walks instructions"

extern const struct tlbwalk_model_event
	tlbwalk_intel_fixed[], tlbwalk_intel_pending[], tlbwalk_intel_walks[], tlbwalk_intel_4k[],
	tlbwalk_intel_2m[], tlbwalk_intel_data_1g[], tlbwalk_intel_stlb_hits[],
	tlbwalk_intel_ept_pending[];

#endif
