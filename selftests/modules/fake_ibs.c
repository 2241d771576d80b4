// SPDX-License-Identifier: GPL-2.0-only
/*
 * ibs_op and ibs_fetch for x86 guests. They refuse what AMD's driver refuses, and
 * take a sample only when told to, so that a test knows every one. Writing
 *
 *	op|fetch COUNT PERIOD CAPS REGISTER...
 *
 * to the parameter "emit" makes the writer cause COUNT samples with that raw
 * record. The numbers are in hex, and the second register is the instruction's address.
 *
 * It is built for many kernels: checkpatch ignores LINUX_VERSION_CODE
 * and checkpatch ignores CONSTANT_COMPARISON.
 *
 * Architectures: x86_64
 */
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/version.h>

#define OP_CONFIG_MASK		BIT_ULL(19)
#define FETCH_CONFIG_MASK	BIT_ULL(57)

struct ibs_record {
	u32 caps;
	u64 registers[7];
} __packed;

static struct pmu op_pmu, fetch_pmu;
static DEFINE_PER_CPU(struct perf_event *, op_event);
static DEFINE_PER_CPU(struct perf_event *, fetch_event);

/* A CPU runs one event of each. */
static struct perf_event **event_here(const struct pmu *pmu)
{
	return pmu == &op_pmu ? this_cpu_ptr(&op_event) : this_cpu_ptr(&fetch_event);
}

static int ibs_event_init(struct perf_event *event)
{
	u64 mask = event->pmu == &op_pmu ? OP_CONFIG_MASK : FETCH_CONFIG_MASK;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	return event->attr.config & ~mask || !event->hw.sample_period ? -EINVAL : 0;
}

static int ibs_add(struct perf_event *event, int flags)
{
	if (*event_here(event->pmu))
		return -ENOSPC;
	*event_here(event->pmu) = event;
	return 0;
}

static void ibs_del(struct perf_event *event, int flags)
{
	*event_here(event->pmu) = NULL;
}

static void ibs_switch(struct perf_event *event, int flags)
{
}

static void ibs_read(struct perf_event *event)
{
}

static void take_sample(struct perf_event *event, u64 period, struct ibs_record *record, u32 size)
{
	struct perf_raw_record raw = { .frag = { .size = size, .data = record }, .size = size };
	struct pt_regs regs = *task_pt_regs(current);
	struct perf_sample_data data;

	regs.ip = record->registers[1];
	perf_sample_data_init(&data, 0, period);
	if (event->attr.sample_type & PERF_SAMPLE_RAW) {
		data.raw = &raw;
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 1, 0)
		data.sample_flags |= PERF_SAMPLE_RAW;
#endif
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 3, 0)
		data.dyn_size += sizeof(u32) + size;
#endif
	}
	/* perf_event_overflow() is not exported. */
	event->overflow_handler(event, &data, &regs);
}

static int set_emit(const char *text, const struct kernel_param *param)
{
	u64 count, period, words[7] = {};
	struct ibs_record record;
	unsigned long flags;
	char kind[8];
	u32 caps;
	int nr;

	nr = sscanf(text, "%7s %llx %llx %x %llx %llx %llx %llx %llx %llx %llx", kind, &count,
		    &period, &caps, words, words + 1, words + 2, words + 3, words + 4, words + 5,
		    words + 6) - 4;
	if (nr < 2 || (strcmp(kind, "op") && strcmp(kind, "fetch")))
		return -EINVAL;
	record.caps = caps;
	memcpy(record.registers, words, sizeof(words));
	while (count--) {
		struct perf_event *event;

		local_irq_save(flags);
		event = *event_here(strcmp(kind, "op") ? &fetch_pmu : &op_pmu);
		if (event)
			take_sample(event, period, &record, sizeof(caps) + nr * sizeof(*words));
		local_irq_restore(flags);
		cond_resched();
	}
	return 0;
}

static const struct kernel_param_ops emit_ops = { .set = set_emit };
module_param_cb(emit, &emit_ops, NULL, 0200);
MODULE_PARM_DESC(emit, "op|fetch COUNT PERIOD CAPS REGISTER...: the writer causes those samples");

static int __init register_pmu(struct pmu *pmu, const char *name)
{
	pmu->module = THIS_MODULE;
	pmu->task_ctx_nr = LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0) ? perf_invalid_context :
									  perf_hw_context;
	pmu->capabilities = PERF_PMU_CAP_NO_EXCLUDE;
	pmu->event_init = ibs_event_init;
	pmu->add = ibs_add;
	pmu->del = ibs_del;
	pmu->start = ibs_switch;
	pmu->stop = ibs_switch;
	pmu->read = ibs_read;
	return perf_pmu_register(pmu, name, -1);
}

static int __init fake_ibs_init(void)
{
	int err = register_pmu(&op_pmu, "ibs_op");

	if (err)
		return err;
	err = register_pmu(&fetch_pmu, "ibs_fetch");
	if (err)
		perf_pmu_unregister(&op_pmu);
	return err;
}
module_init(fake_ibs_init);

MODULE_DESCRIPTION("A stand-in for AMD's IBS, for tests");
MODULE_LICENSE("GPL");
