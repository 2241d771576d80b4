/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of CPU models, their events and their named sets. */
#ifndef TLBWALK_COMMON_MODELS_H
#define TLBWALK_COMMON_MODELS_H

#include "spec.h"

struct tlbwalk_model;

/*
 * @cpu_id is in perf's spelling, or "riscv". @pmu is the kernel's name for the
 * core PMU. Never NULL: a CPU that is not in the table gets the generic model.
 */
const struct tlbwalk_model *tlbwalk_model_find(const char *cpu_id, const char *pmu);
const char *tlbwalk_model_name(const struct tlbwalk_model *model);
bool tlbwalk_model_is_unknown(const struct tlbwalk_model *model);

/*
 * Gives the events of a named set, most important first: cycles, then a walk
 * event. Raw events get @raw_type, the type of the core PMU. Returns how many,
 * or -ENOENT with a line in @error that lists the sets of this model.
 */
int tlbwalk_model_set(const struct tlbwalk_model *model, const char *set, u32 raw_type,
		      struct tlbwalk_spec specs[TLBWALK_MAX_EVENTS],
		      char error[TLBWALK_ERROR_SIZE]);

#endif
