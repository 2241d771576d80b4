/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The table of CPU models, their events and their named sets.
 *
 * A model is a kind of core under the identifiers that it is sold with. Its
 * rows are in table_*.c, and the sets that all models share in sets.c.
 */
#ifndef TLBWALK_COMMON_MODELS_H
#define TLBWALK_COMMON_MODELS_H

#include "spec.h"

enum tlbwalk_model_event_flags {
	/* It has a counter of its own, for one user at a time */
	TLBWALK_FIXED_COUNTER	= 1 << 0,
	/* PEBS can sample it with the address of the data */
	TLBWALK_PEBS_ADDRESS	= 1 << 1,
	/* Its config is one of PERF_TYPE_HW_CACHE, and no raw code */
	TLBWALK_GENERIC_CACHE	= 1 << 2,
	/* Its code or meaning follows from the vendor's list, but is not in it */
	TLBWALK_INFERRED	= 1 << 3,
	/* With SMT on it leaks into the sibling's counters, so the kernel halves them for all */
	TLBWALK_SMT_ERRATUM	= 1 << 4,
};

struct tlbwalk_model_event {
	/* The column, which means the same on every model */
	const char *name;
	u64 config;
	const char *vendor_name;
	/* enum tlbwalk_model_event_flags */
	u8 flags;
	/* It runs only on the first so many general counters; 0 is as its core says */
	u8 counters;
};

#define TLBWALK_MAX_LISTS	12

struct tlbwalk_core {
	/* Lists that each end with an empty row */
	const struct tlbwalk_model_event *events[TLBWALK_MAX_LISTS];
	/* Column names, split by spaces */
	const char *default_set;
	const char *wide_set;
	/* General counters with SMT on, and the first so many that count TLB events, if fewer */
	u8 counters;
	u8 tlb_counters;
};

enum tlbwalk_vendor {
	TLBWALK_OTHER_VENDOR,
	TLBWALK_INTEL,
	TLBWALK_AMD,
	TLBWALK_HYGON,
	TLBWALK_ARM,
	TLBWALK_RISCV,
};

/* On Arm, the implementer is the family and the part number the model. */
struct tlbwalk_cpu_id {
	enum tlbwalk_vendor vendor;
	u32 family;
	u32 model;
	u32 stepping;
};

enum tlbwalk_model_flags {
	/* Neither libpfm4 nor the lists of the packaged perf know it */
	TLBWALK_ONE_SOURCE	= 1 << 0,
	/* Someone has sent in a passing report of "make validate" */
	TLBWALK_RUN_ON_HARDWARE	= 1 << 1,
};

struct tlbwalk_model {
	const char *name;
	const struct tlbwalk_core *core;
	enum tlbwalk_vendor vendor;
	u32 family;
	/* Hex numbers and ranges, as "3c,40-4f"; NULL for any family and model */
	const char *numbers;
	/* How the name of its PMU starts, where the numbers do not tell the core */
	const char *pmu;
	u8 first_stepping;
	/* enum tlbwalk_model_flags */
	u8 flags;
};

/* Takes perf's spelling, in any letter case, or "riscv". */
bool tlbwalk_cpu_id_parse(const char *text, struct tlbwalk_cpu_id *id);

/*
 * @cpu_id is in perf's spelling, or "riscv". @pmu is the kernel's name for the
 * core PMU. Never NULL: a CPU that is not in the table gets the generic model.
 */
const struct tlbwalk_model *tlbwalk_model_find(const char *cpu_id, const char *pmu);
/* Steps through the table, which ends with the generic model; then NULL */
const struct tlbwalk_model *tlbwalk_model_at(unsigned int index);
const char *tlbwalk_model_name(const struct tlbwalk_model *model);
bool tlbwalk_model_is_unknown(const struct tlbwalk_model *model);

/* Both give NULL if there is no such event. */
const struct tlbwalk_model_event *tlbwalk_model_event(const struct tlbwalk_model *model,
						      const char *name);
const struct tlbwalk_model_event *tlbwalk_model_event_at(const struct tlbwalk_model *model,
							 unsigned int index);
/* A raw event gets @raw_type; cycles and instructions are left to the kernel. */
void tlbwalk_model_event_spec(const struct tlbwalk_model_event *event, u32 raw_type,
			      struct tlbwalk_spec *spec);
/* @event runs on the general counters from 0 to one below this. */
unsigned int tlbwalk_model_event_counters(const struct tlbwalk_model *model,
					  const struct tlbwalk_model_event *event);

/* Whether @events can all count at once, with SMT on and, if asked, the NMI watchdog */
bool tlbwalk_model_fits(const struct tlbwalk_model *model,
			const struct tlbwalk_model_event *const *events, unsigned int nr,
			bool watchdog);

/* Steps through the names of all sets, whichever models have them; then NULL */
const char *tlbwalk_set_name(unsigned int index);
/* Returns how many events @set has on @model: 0 if it has no such set. */
unsigned int tlbwalk_model_set_events(const struct tlbwalk_model *model, const char *set,
				      const struct tlbwalk_model_event *events[TLBWALK_MAX_EVENTS]);

/*
 * Gives the events of a named set, most important first: cycles, then a walk
 * event. Raw events get @raw_type, the type of the core PMU. Returns how many,
 * or -ENOENT with a line in @error that lists the sets of this model.
 */
int tlbwalk_model_set(const struct tlbwalk_model *model, const char *set, u32 raw_type,
		      struct tlbwalk_spec specs[TLBWALK_MAX_EVENTS],
		      char error[TLBWALK_ERROR_SIZE]);

#endif
