// SPDX-License-Identifier: GPL-2.0-only
/* Prints docs/cpus.md from the table of events; with --ids, each model's CPUs, one a line. */
#include "kmod/common/models.h"

static const char *const vendors[] = {
	[TLBWALK_INTEL] = "GenuineIntel", [TLBWALK_AMD] = "AuthenticAMD",
	[TLBWALK_HYGON] = "HygonGenuine",
};

static void print_ids(const struct tlbwalk_model *model)
{
	char id[TLBWALK_CPU_ID_SIZE];

	for (unsigned int number = 0; model->numbers && number <= 0xfff; number++) {
		if (model->vendor == TLBWALK_ARM)
			snprintf(id, sizeof(id), "0x%016x",
				 model->family << 24 | 0xf0000 | number << 4);
		else
			snprintf(id, sizeof(id), "%s-%u-%X-%X",
				 vendors[model->vendor], model->family,
				 number, model->first_stepping);
		if (tlbwalk_model_find(id, model->pmu ?: "cpu") == model)
			printf("%s %s\n", model->name, id);
	}
}

static void print_identity(const struct tlbwalk_model *model)
{
	if (!model->numbers)
		printf(model->vendor == TLBWALK_ARM ? "any other with PMUv3" :
		       model->vendor == TLBWALK_RISCV ? "any RISC-V" : "any other");
	else if (model->vendor == TLBWALK_ARM)
		printf("implementer %x, part %s", model->family, model->numbers);
	else
		printf("%s-%u-%s", vendors[model->vendor], model->family, model->numbers);
	if (model->first_stepping)
		printf(", from stepping %u", model->first_stepping);
	if (model->numbers && model->pmu)
		printf(", `%s`", model->pmu);
}

static const char *sources(const struct tlbwalk_model *model)
{
	if (model->vendor == TLBWALK_RISCV || tlbwalk_model_is_unknown(model))
		return "no raw codes";
	return model->flags & TLBWALK_ONE_SOURCE ? "one source" : "cross-checked";
}

static void print_row(const struct tlbwalk_model *model)
{
	const struct tlbwalk_model_event *events[TLBWALK_MAX_EVENTS];
	unsigned int nr = tlbwalk_model_set_events(model, "default", events);

	printf("| %s | ", model->name);
	print_identity(model);
	printf(" |");
	for (unsigned int i = 1; i < nr; i++)
		printf(" `%s`", events[i]->name);
	printf(" |");
	for (unsigned int i = 2; tlbwalk_set_name(i); i++)
		if (tlbwalk_model_set_events(model, tlbwalk_set_name(i), events))
			printf(" %s", tlbwalk_set_name(i));
	printf(" | %s | %s |\n", sources(model),
	       model->flags & TLBWALK_RUN_ON_HARDWARE ? "yes" : "no");
}

int main(int argc, char **argv)
{
	bool ids = argc > 1 && !strcmp(argv[1], "--ids");

	if (!ids)
		puts("# Supported CPUs\n\n"
		     "`make support-matrix` writes this page from the table of events. Every model has\n"
		     "the sets `default` and `wide`, and every set starts with `cycles`. Families are\n"
		     "decimal and model numbers hex, as in perf. [events.md](events.md) explains the\n"
		     "columns, and how to add a CPU or report a run on hardware.\n\n"
		     "| Model | CPUs | Default set, after `cycles` | Other sets | Codes | Run on hardware |\n"
		     "|---|---|---|---|---|---|");
	for (unsigned int i = 0; tlbwalk_model_at(i); i++)
		(ids ? print_ids : print_row)(tlbwalk_model_at(i));
	return 0;
}
