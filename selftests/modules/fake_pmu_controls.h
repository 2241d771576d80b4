/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How tests drive fake_pmu: its parameters, in /sys/module/fake_pmu/parameters,
 * and /sys/kernel/debug/fake_pmu_log. A CODE is a raw config, the config of a
 * generic cache event, "cycles", "instructions" or "*".
 */
#ifndef FAKE_PMU_CONTROLS_H
#define FAKE_PMU_CONTROLS_H

#include <linux/debugfs.h>
#include <linux/module.h>

#define CYCLES		0x3c
#define AMD_CYCLES	0x76
#define INSTRUCTIONS	0xc0
#define ANY_CODE	U64_MAX
#define MAX_AMOUNT	(BIT_ULL(47) - 1)

static unsigned int counters = 4, tlb_counters, tick, max_precise = 3;
static bool fixed = true, mediated;
static char *atom_cpus = "";
static atomic_t fail_nth, live;

module_param(counters, uint, 0644);
MODULE_PARM_DESC(counters, "general counters");
module_param(tlb_counters, uint, 0644);
MODULE_PARM_DESC(tlb_counters, "the first so many take more than cycles and instructions; 0: all");
module_param(fixed, bool, 0644);
MODULE_PARM_DESC(fixed, "cycles and instructions have a counter of their own");
module_param(atom_cpus, charp, 0444);
MODULE_PARM_DESC(atom_cpus, "be hybrid: these CPUs are cpu_atom, the others cpu_core");
module_param(mediated, bool, 0444);
MODULE_PARM_DESC(mediated, "the kernel can lend this PMU to guests, unless an event counts them");
module_param(max_precise, uint, 0644);
MODULE_PARM_DESC(max_precise, "refuse a higher precise_ip; no event ever gives a sample");
module_param(tick, uint, 0644);
MODULE_PARM_DESC(tick, "add this to a counter at each read, to pass a check for life");
module_param_named(fail_nth, fail_nth.counter, int, 0644);
MODULE_PARM_DESC(fail_nth, "refuse the Nth event from now; counts down to 0");
module_param_named(live, live.counter, int, 0444);
MODULE_PARM_DESC(live, "events that exist");

static int parse_code(const char *text, u64 *code)
{
	if (!strcmp(text, "*"))
		*code = ANY_CODE;
	else if (!strcmp(text, "cycles"))
		*code = CYCLES;
	else if (!strcmp(text, "instructions"))
		*code = INSTRUCTIONS;
	else
		return kstrtou64(text, 0, code);
	return 0;
}

static void count_here(u64 code, u64 amount, bool in_kernel);

static int set_add(const char *text, const struct kernel_param *param)
{
	char word[24], mode = 'u';
	u64 code, amount;

	if (sscanf(text, "%23s %llu %c", word, &amount, &mode) < 2 || parse_code(word, &code) ||
	    amount > MAX_AMOUNT)
		return -EINVAL;
	count_here(code, amount, mode == 'k');
	return 0;
}

static const struct kernel_param_ops add_ops = { .set = set_add };
module_param_cb(add, &add_ops, NULL, 0200);
MODULE_PARM_DESC(add, "CODE N [k]: the writer causes exactly N events, in user space or the kernel");

struct rules {
	unsigned int nr;
	struct {
		u64 code;
		int cpu;
	} rule[8];
};

static struct rules stuck, fail;

static bool rules_match(const struct rules *rules, u64 code, int cpu)
{
	unsigned int i;

	for (i = 0; i < READ_ONCE(rules->nr); i++)
		if ((rules->rule[i].code == ANY_CODE || rules->rule[i].code == code) &&
		    (rules->rule[i].cpu < 0 || rules->rule[i].cpu == cpu))
			return true;
	return false;
}

static int set_rules(const char *text, const struct kernel_param *param)
{
	char copy[200], *rest, *cpu, *code;
	struct rules rules = {};

	strscpy(copy, text, sizeof(copy));
	for (rest = strim(copy); rest && *rest; rules.nr++) {
		if (rules.nr == ARRAY_SIZE(rules.rule))
			return -E2BIG;
		cpu = strsep(&rest, ",");
		code = strsep(&cpu, "@");
		if (parse_code(code, &rules.rule[rules.nr].code) ||
		    kstrtoint(cpu ? cpu : "-1", 10, &rules.rule[rules.nr].cpu))
			return -EINVAL;
	}
	*(struct rules *)param->arg = rules;
	return 0;
}

static const struct kernel_param_ops rules_ops = { .set = set_rules };
module_param_cb(stuck, &rules_ops, &stuck, 0200);
MODULE_PARM_DESC(stuck, "CODE[@CPU],...: these open but never move");
module_param_cb(fail, &rules_ops, &fail, 0200);
MODULE_PARM_DESC(fail, "CODE[@CPU],...: these cannot be opened");

/* A line for each event asked for, even if refused. Any write empties it. */
static char requests[128 * 1024];
static size_t requests_length;
static DEFINE_MUTEX(requests_lock);

static void log_request(const struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	mutex_lock(&requests_lock);
	requests_length +=
		scnprintf(requests + requests_length, sizeof(requests) - requests_length,
			  "pmu=%s cpu=%d type=%u config=0x%llx pinned=%d disabled=%d exclude_user=%d exclude_kernel=%d exclude_guest=%d exclude_idle=%d precise_ip=%d freq=%d period=%llu sample_type=0x%llx config1=0x%llx\n",
			  event->pmu->name, event->cpu, attr->type, attr->config, attr->pinned,
			  attr->disabled, attr->exclude_user, attr->exclude_kernel,
			  attr->exclude_guest, attr->exclude_idle, attr->precise_ip, attr->freq,
			  attr->sample_period, attr->sample_type, attr->config1);
	mutex_unlock(&requests_lock);
}

static ssize_t log_read(struct file *file, char __user *to, size_t size, loff_t *position)
{
	return simple_read_from_buffer(to, size, position, requests, READ_ONCE(requests_length));
}

static ssize_t log_write(struct file *file, const char __user *from, size_t size, loff_t *position)
{
	mutex_lock(&requests_lock);
	requests_length = 0;
	mutex_unlock(&requests_lock);
	return size;
}

static const struct file_operations log_fops = {
	.owner = THIS_MODULE,
	.read = log_read,
	.write = log_write,
};

#endif
