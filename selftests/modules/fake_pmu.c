// SPDX-License-Identifier: GPL-2.0-only
/*
 * A core PMU for x86 guests, which have none. Its counters move only when told
 * to, so that a test knows every count. fake_pmu_controls.h has the controls.
 *
 * Like the hardware it has few counters of 48 bits, constraints on them, and
 * moves events between counters whenever one is added. It warns of any read
 * that would be wrong on hardware. It cannot be unloaded: before Linux 6.2,
 * perf would not take a second hardware PMU in one boot.
 *
 * Architectures: x86_64
 */
#include <linux/perf_event.h>
#include <linux/suspend.h>

#include "fake_pmu_controls.h"

#define MAX_GENERAL	12
#define FIXED_CYCLES	MAX_GENERAL
#define FIXED_INSTRUCTIONS (MAX_GENERAL + 1)
#define NR_COUNTERS	(MAX_GENERAL + 2)
#define COUNTER_MASK	GENMASK_ULL(47, 0)
/* So that nearly every event wraps */
#define START_VALUE	(COUNTER_MASK - 100)

struct fake_cpu {
	struct perf_event *owner[NR_COUNTERS];
	u64 value[NR_COUNTERS];
	unsigned int rotation;
};

static DEFINE_PER_CPU(struct fake_cpu, fake_cpus);
static struct pmu core_pmu, atom_pmu;
static struct cpumask core_mask, atom_mask;

static const struct cpumask *cpus_of(const struct pmu *pmu)
{
	return pmu == &atom_pmu ? &atom_mask : &core_mask;
}

static unsigned int usable_counters(const struct perf_event *event)
{
	unsigned int all = min_t(unsigned int, counters, MAX_GENERAL);

	if (event->hw.config == CYCLES || event->hw.config == INSTRUCTIONS || !tlb_counters)
		return all;
	return min(tlb_counters, all);
}

static bool place(struct perf_event *event, struct perf_event **owner, unsigned int rotation)
{
	unsigned int i, usable = usable_counters(event);
	int fixed_counter = event->hw.config == CYCLES ? FIXED_CYCLES :
			    event->hw.config == INSTRUCTIONS ? FIXED_INSTRUCTIONS : -1;

	if (fixed && fixed_counter >= 0 && !owner[fixed_counter]) {
		owner[fixed_counter] = event;
		return true;
	}
	for (i = 0; i < usable; i++) {
		if (!owner[(i + rotation) % usable]) {
			owner[(i + rotation) % usable] = event;
			return true;
		}
	}
	return false;
}

/* The most constrained go first, as in the x86 driver. */
static bool assign(struct perf_event **events, unsigned int nr, struct perf_event **owner,
		   unsigned int rotation)
{
	unsigned int usable, i;

	for (usable = 0; usable <= MAX_GENERAL; usable++)
		for (i = 0; i < nr; i++)
			if (usable_counters(events[i]) == usable &&
			    !place(events[i], owner, rotation))
				return false;
	return true;
}

static void update(struct perf_event *event)
{
	u64 now = this_cpu_ptr(&fake_cpus)->value[event->hw.idx];

	local64_add((now - local64_xchg(&event->hw.prev_count, now)) & COUNTER_MASK, &event->count);
}

static void advance(struct perf_event *event, u64 amount)
{
	u64 *value = &this_cpu_ptr(&fake_cpus)->value[event->hw.idx];

	if (event->hw.state & PERF_HES_STOPPED ||
	    rules_match(&stuck, event->hw.config, smp_processor_id()))
		return;
	*value = (*value + amount) & COUNTER_MASK;
	/* The overflow interrupt, which comes before a count can be lost */
	if (((*value - local64_read(&event->hw.prev_count)) & COUNTER_MASK) > MAX_AMOUNT)
		update(event);
}

static void count_here(u64 code, u64 amount, bool in_kernel)
{
	unsigned long flags;
	unsigned int i;

	local_irq_save(flags);
	for (i = 0; i < NR_COUNTERS; i++) {
		struct perf_event *event = this_cpu_ptr(&fake_cpus)->owner[i];

		if (event && (code == ANY_CODE || event->hw.config == code) &&
		    !(in_kernel ? event->attr.exclude_kernel : event->attr.exclude_user))
			advance(event, amount);
	}
	local_irq_restore(flags);
}

static void fake_read(struct perf_event *event)
{
	if (WARN_ONCE(!irqs_disabled(), "read with interrupts on") ||
	    WARN_ONCE(event->hw.idx < 0, "read of an event that has no counter") ||
	    WARN_ONCE(this_cpu_ptr(&fake_cpus)->owner[event->hw.idx] != event,
		      "read on the wrong CPU"))
		return;
	advance(event, READ_ONCE(tick));
	update(event);
}

static void program(struct perf_event *event, int counter)
{
	event->hw.idx = counter;
	this_cpu_ptr(&fake_cpus)->value[counter] = START_VALUE;
	local64_set(&event->hw.prev_count, START_VALUE);
}

static void fake_start(struct perf_event *event, int flags)
{
	event->hw.state = 0;
}

static void fake_stop(struct perf_event *event, int flags)
{
	update(event);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static int fake_add(struct perf_event *event, int flags)
{
	struct perf_event *events[NR_COUNTERS + 1] = { event }, *owner[NR_COUNTERS] = {};
	struct fake_cpu *cpu = this_cpu_ptr(&fake_cpus);
	unsigned int i, nr = 1;

	if (!cpumask_test_cpu(smp_processor_id(), cpus_of(event->pmu)))
		return -ENOENT;
	for (i = 0; i < NR_COUNTERS; i++) {
		if (cpu->owner[i]) {
			update(cpu->owner[i]);
			events[nr++] = cpu->owner[i];
		}
	}
	if (!assign(events, nr, owner, cpu->rotation++))
		return -EINVAL;
	for (i = 0; i < NR_COUNTERS; i++) {
		cpu->owner[i] = owner[i];
		if (owner[i])
			program(owner[i], i);
	}
	event->hw.state = flags & PERF_EF_START ? 0 : PERF_HES_STOPPED | PERF_HES_UPTODATE;
	return 0;
}

static void fake_del(struct perf_event *event, int flags)
{
	fake_stop(event, PERF_EF_UPDATE);
	this_cpu_ptr(&fake_cpus)->owner[event->hw.idx] = NULL;
	event->hw.idx = -1;
}

static bool group_fits(struct perf_event *event)
{
	struct perf_event *events[NR_COUNTERS] = { event }, *owner[NR_COUNTERS] = {};
	struct perf_event *sibling, *leader = event->group_leader;
	unsigned int nr = 1;

	if (leader == event)
		return true;
	if (leader->pmu == event->pmu)
		events[nr++] = leader;
	else if (!is_software_event(leader))
		return false;
	for_each_sibling_event(sibling, leader) {
		if (nr == NR_COUNTERS)
			return false;
		if (sibling->pmu == event->pmu)
			events[nr++] = sibling;
	}
	return assign(events, nr, owner, 0);
}

static int find_code(const struct perf_event *event, u64 *code)
{
	u32 generic = event->attr.config;

	if (event->attr.type == event->pmu->type)
		*code = event->attr.config == AMD_CYCLES ? CYCLES : event->attr.config;
	else if (event->attr.type == PERF_TYPE_HW_CACHE)
		*code = generic;
	else if (event->attr.type == PERF_TYPE_HARDWARE && generic <= PERF_COUNT_HW_INSTRUCTIONS)
		*code = generic == PERF_COUNT_HW_CPU_CYCLES ? CYCLES : INSTRUCTIONS;
	else
		return -ENOENT;
	return 0;
}

static void fake_destroy(struct perf_event *event)
{
	atomic_dec(&live);
}

static int fake_event_init(struct perf_event *event)
{
	int err = find_code(event, &event->hw.config);

	if (err || (event->cpu >= 0 && !cpumask_test_cpu(event->cpu, cpus_of(event->pmu))))
		return -ENOENT;
	log_request(event);
	if (atomic_dec_if_positive(&fail_nth) == 0)
		return -ENOMEM;
	if (event->attr.precise_ip > max_precise)
		return -EOPNOTSUPP;
	if (rules_match(&fail, event->hw.config, event->cpu) || !group_fits(event))
		return -EINVAL;
	event->hw.idx = -1;
	event->destroy = fake_destroy;
	atomic_inc(&live);
	return 0;
}

/* Keeps the events of a task off the other kind of core: up to 6.1, and from 6.6 */
#ifdef PERF_PMU_CAP_HETEROGENEOUS_CPUS
static int fake_filter_match(struct perf_event *event)
{
	return cpumask_test_cpu(smp_processor_id(), cpus_of(event->pmu));
}
#else
static bool fake_filter(struct pmu *pmu, int cpu)
{
	return !cpumask_test_cpu(cpu, cpus_of(pmu));
}
#endif

static void scramble(void *unused)
{
	count_here(ANY_CODE, BIT_ULL(40), false);
}

/* A counter that is held through a suspend comes back with rubbish in it. */
static int fake_suspend(struct notifier_block *block, unsigned long action, void *unused)
{
	if (action == PM_SUSPEND_PREPARE)
		on_each_cpu(scramble, NULL, 1);
	return NOTIFY_DONE;
}

static struct notifier_block after_all_others = {
	.notifier_call = fake_suspend,
	.priority = INT_MIN,
};

static ssize_t cpus_show(struct device *dev, struct device_attribute *attr, char *buffer)
{
	return sysfs_emit(buffer, "%*pbl\n", cpumask_pr_args(cpus_of(dev_get_drvdata(dev))));
}
static DEVICE_ATTR_RO(cpus);

PMU_FORMAT_ATTR(event, "config:0-7");
PMU_FORMAT_ATTR(umask, "config:8-15");
PMU_FORMAT_ATTR(cmask, "config:24-31");

static struct attribute *format_attrs[] = {
	&format_attr_event.attr, &format_attr_umask.attr, &format_attr_cmask.attr, NULL
};

static struct attribute *hybrid_attrs[] = { &dev_attr_cpus.attr, NULL };
static const struct attribute_group format_group = { .name = "format", .attrs = format_attrs };
static const struct attribute_group hybrid_group = { .attrs = hybrid_attrs };
static const struct attribute_group *groups[] = { &hybrid_group, &format_group, NULL };

static int __init register_pmu(struct pmu *pmu, const char *name, int type)
{
	pmu->module = THIS_MODULE;
	pmu->task_ctx_nr = perf_hw_context;
	pmu->attr_groups = groups + cpumask_empty(&atom_mask);
	pmu->event_init = fake_event_init;
	pmu->add = fake_add;
	pmu->del = fake_del;
	pmu->start = fake_start;
	pmu->stop = fake_stop;
	pmu->read = fake_read;
#ifdef PERF_PMU_CAP_HETEROGENEOUS_CPUS
	pmu->filter_match = fake_filter_match;
	pmu->capabilities |= PERF_PMU_CAP_HETEROGENEOUS_CPUS;
#else
	pmu->filter = fake_filter;
#endif
#ifdef PERF_PMU_CAP_EXTENDED_HW_TYPE
	pmu->capabilities |= PERF_PMU_CAP_EXTENDED_HW_TYPE;
#endif
#ifdef PERF_PMU_CAP_MEDIATED_VPMU
	pmu->capabilities |= PERF_PMU_CAP_MEDIATED_VPMU;
	mediated = true;
#endif
	return perf_pmu_register(pmu, name, type);
}

static int __init fake_pmu_init(void)
{
	int err = cpulist_parse(atom_cpus, &atom_mask);
	bool hybrid = !cpumask_empty(&atom_mask);

	if (err)
		return err;
	cpumask_andnot(&core_mask, cpu_possible_mask, &atom_mask);
	err = register_pmu(&core_pmu, hybrid ? "cpu_core" : "cpu", PERF_TYPE_RAW);
	if (err)
		return err;
	WARN_ON(hybrid && register_pmu(&atom_pmu, "cpu_atom", -1));
	WARN_ON(register_pm_notifier(&after_all_others));
	debugfs_create_file("fake_pmu_log", 0600, NULL, NULL, &log_fops);
	return 0;
}
module_init(fake_pmu_init);

MODULE_DESCRIPTION("A stand-in for an x86 core PMU, for tests");
MODULE_LICENSE("GPL");
