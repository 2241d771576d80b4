// SPDX-License-Identifier: GPL-2.0-only
/* Fitting a set by trial, as a hypervisor may offer fewer counters than the CPU has. */
#include "pmus.h"

/* cycles and one walk event */
#define ALWAYS_KEPT	2U

/* Counts the events that only give up a counter when closed, other than the NMI watchdog. */
static unsigned int count_pinned(struct perf_event *ours)
{
	struct perf_event_context *ctx = ours->ctx;
	struct perf_event *event;
	unsigned int nr = 0;

	mutex_lock(&ctx->mutex);
	list_for_each_entry(event, &ctx->event_list, event_entry) {
		bool watchdog = event->owner == ours->owner && is_sampling_event(event);

		nr += event->pmu == ours->pmu && event->attr.pinned && !watchdog &&
		      tw_event_has_counter(event);
	}
	mutex_unlock(&ctx->mutex);
	return nr;
}

/*
 * Drops the events at the end of a set for which the PMU has no room. If others
 * hold counters it drops none: those events starve until the others go.
 */
void tw_pmu_fit(struct tw_pmu *pmu, bool leave_one_free)
{
	struct perf_event *opened[TLBWALK_MAX_EVENTS + 1];
	unsigned int i, nr_opened = 0, nr_running = 0, fitting = pmu->nr_events;
	struct perf_event *event;

	pmu->nr_kept = pmu->nr_events;
	if (pmu->nr_events <= ALWAYS_KEPT)
		return;

	if (leave_one_free) {
		event = tw_pmu_open(pmu, ALWAYS_KEPT - 1, pmu->first_cpu);
		if (!IS_ERR(event))
			opened[nr_opened++] = event;
	}
	for (i = 0; i < fitting; i++) {
		event = tw_pmu_open(pmu, i, pmu->first_cpu);
		if (IS_ERR(event))
			continue;
		opened[nr_opened++] = event;
		if (!tw_event_has_counter(event))
			fitting = i;
	}

	for (i = 0; i < nr_opened; i++)
		nr_running += tw_event_has_counter(opened[i]);
	if (nr_opened && count_pinned(opened[0]) <= nr_running)
		pmu->nr_kept = max(fitting, ALWAYS_KEPT);
	while (nr_opened)
		perf_event_release_kernel(opened[--nr_opened]);
}
