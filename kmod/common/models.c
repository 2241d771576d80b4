// SPDX-License-Identifier: GPL-2.0-only
/* From a CPU to its row in the table, and from a column to its event. */
#include "models.h"
#include "text.h"

static bool cut_number(struct tlbwalk_text *rest, unsigned int base, u32 *value)
{
	struct tlbwalk_text field;
	u64 number;

	if (!tlbwalk_text_cut(rest, '-', &field) || !tlbwalk_text_number(field, base, &number))
		return false;
	*value = number;
	return number <= 0xfff;
}

/* VENDOR-FAMILY-MODEL[-STEPPING]: the family is decimal, the rest hex. */
static bool parse_x86(struct tlbwalk_text rest, struct tlbwalk_cpu_id *id)
{
	struct tlbwalk_text vendor;

	tlbwalk_text_cut(&rest, '-', &vendor);
	if (tlbwalk_text_is(vendor, "GenuineIntel"))
		id->vendor = TLBWALK_INTEL;
	else if (tlbwalk_text_is(vendor, "AuthenticAMD"))
		id->vendor = TLBWALK_AMD;
	else if (tlbwalk_text_is(vendor, "HygonGenuine"))
		id->vendor = TLBWALK_HYGON;
	return vendor.length && cut_number(&rest, 10, &id->family) &&
	       cut_number(&rest, 16, &id->model) &&
	       (!rest.start || cut_number(&rest, 16, &id->stepping)) && !rest.start;
}

bool tlbwalk_cpu_id_parse(const char *text, struct tlbwalk_cpu_id *id)
{
	struct tlbwalk_text whole = tlbwalk_text(text);
	u64 midr;

	memset(id, 0, sizeof(*id));
	if (tlbwalk_text_is(whole, "riscv")) {
		id->vendor = TLBWALK_RISCV;
		return true;
	}
	if (!tlbwalk_text_number(whole, 16, &midr))
		return parse_x86(whole, id);
	id->vendor = TLBWALK_ARM;
	id->family = midr >> 24;
	id->model = (midr >> 4) & 0xfff;
	id->stepping = midr & 0xf;
	/* Every 64-bit core has 0xf as its architecture. */
	return !(midr >> 32) && (midr & 0xf0000) == 0xf0000;
}

static bool in_ranges(const char *ranges, u32 number)
{
	struct tlbwalk_text range, rest = tlbwalk_text(ranges);
	u32 first, last;

	while (tlbwalk_text_cut(&rest, ',', &range) && cut_number(&range, 16, &first)) {
		if (!cut_number(&range, 16, &last))
			last = first;
		if (number >= first && number <= last)
			return true;
	}
	return false;
}

static bool matches(const struct tlbwalk_model *model, const struct tlbwalk_cpu_id *id,
		    const char *pmu)
{
	if (model->vendor != id->vendor)
		return false;
	if (model->pmu && strncmp(pmu, model->pmu, strlen(model->pmu)) != 0)
		return false;
	return !model->numbers || (model->family == id->family &&
				   id->stepping >= model->first_stepping &&
				   in_ranges(model->numbers, id->model));
}

const struct tlbwalk_model *tlbwalk_model_find(const char *cpu_id, const char *pmu)
{
	const struct tlbwalk_model *model;
	struct tlbwalk_cpu_id id;
	bool parsed = tlbwalk_cpu_id_parse(cpu_id, &id);
	unsigned int i = 0;

	do {
		model = tlbwalk_model_at(i++);
	} while (!tlbwalk_model_is_unknown(model) && !(parsed && matches(model, &id, pmu)));
	return model;
}

const char *tlbwalk_model_name(const struct tlbwalk_model *model)
{
	return model->name;
}

bool tlbwalk_model_is_unknown(const struct tlbwalk_model *model)
{
	return model->vendor == TLBWALK_OTHER_VENDOR;
}

const struct tlbwalk_model_event *tlbwalk_model_event_at(const struct tlbwalk_model *model,
							 unsigned int index)
{
	const struct tlbwalk_core *core = model->core;
	const struct tlbwalk_model_event *event;
	unsigned int list;

	for (list = 0; list < TLBWALK_MAX_LISTS && core->events[list]; list++)
		for (event = core->events[list]; event->name; event++)
			if (!index--)
				return event;
	return NULL;
}

const struct tlbwalk_model_event *tlbwalk_model_event(const struct tlbwalk_model *model,
						      const char *name)
{
	const struct tlbwalk_model_event *event;
	unsigned int i = 0;

	do {
		event = tlbwalk_model_event_at(model, i++);
	} while (event && strcmp(event->name, name) != 0);
	return event;
}

void tlbwalk_model_event_spec(const struct tlbwalk_model_event *event, u32 raw_type,
			      struct tlbwalk_spec *spec)
{
	memset(spec, 0, sizeof(*spec));
	snprintf(spec->name, sizeof(spec->name), "%s", event->name);
	if (!strcmp(event->name, "cycles")) {
		spec->type = PERF_TYPE_HARDWARE;
		spec->config = PERF_COUNT_HW_CPU_CYCLES;
	} else if (!strcmp(event->name, "instructions")) {
		spec->type = PERF_TYPE_HARDWARE;
		spec->config = PERF_COUNT_HW_INSTRUCTIONS;
	} else {
		spec->type = event->flags & TLBWALK_GENERIC_CACHE ? PERF_TYPE_HW_CACHE : raw_type;
		spec->config = event->config;
	}
}

unsigned int tlbwalk_model_event_counters(const struct tlbwalk_model *model,
					  const struct tlbwalk_model_event *event)
{
	unsigned int first = event->counters ? event->counters : model->core->tlb_counters;

	return first && first < model->core->counters ? first : model->core->counters;
}

/* Every event may use the counters from 0 up, so it is enough that no such range overflows. */
bool tlbwalk_model_fits(const struct tlbwalk_model *model,
			const struct tlbwalk_model_event *const *events, unsigned int nr,
			bool watchdog)
{
	const struct tlbwalk_model_event *cycles = tlbwalk_model_event(model, "cycles");
	unsigned int range, taken = 0, i, j;

	for (range = 1; range <= model->core->counters; range++) {
		if (watchdog && !(cycles->flags & TLBWALK_FIXED_COUNTER))
			taken += tlbwalk_model_event_counters(model, cycles) == range;
		for (i = 0; i < nr; i++) {
			bool fixed = events[i]->flags & TLBWALK_FIXED_COUNTER;

			for (j = 0; j < i; j++)
				fixed = fixed && events[j] != events[i];
			if (!fixed || (watchdog && events[i] == cycles))
				taken += tlbwalk_model_event_counters(model, events[i]) == range;
		}
		if (taken > range)
			return false;
	}
	return true;
}
