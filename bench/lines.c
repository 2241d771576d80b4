// SPDX-License-Identifier: GPL-2.0-only
/*
 * A QEMU plugin for the arm64 guest, with one CPU and nokaslr. A visit is an unbroken run of
 * instructions in a module. It prints the cache lines that the common kinds of visit touch.
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "qemu_plugin.h"

#define MODULES_START	0xffff800000000000UL
#define MODULES_SIZE	(128UL << 20)
#define LINE_SHIFT	6
#define PAGE_SHIFT	12
#define MAX_MEMBERS	64
#define MAX_KINDS	4096

enum { CODE_LINES, DATA_LINES, WRITTEN_LINES, DATA_PAGES, NR_SETS };

struct kind {
	unsigned int instructions, size[NR_SETS];
};

int qemu_plugin_version = 1;

static struct kind visit, kinds[MAX_KINDS];
static uint64_t members[NR_SETS][MAX_MEMBERS];
static unsigned long times[MAX_KINDS], nr_visits;

static void add(int set, uint64_t member)
{
	for (unsigned int i = 0; i < visit.size[set]; i++)
		if (members[set][i] == member)
			return;
	if (visit.size[set] < MAX_MEMBERS)
		members[set][visit.size[set]++] = member;
}

static void on_instruction(unsigned int cpu, void *address)
{
	visit.instructions++;
	add(CODE_LINES, (uintptr_t)address >> LINE_SHIFT);
}

static void on_access(unsigned int cpu, uint32_t info, uint64_t address, void *unused)
{
	add(DATA_LINES, address >> LINE_SHIFT);
	add(DATA_PAGES, address >> PAGE_SHIFT);
	if (qemu_plugin_mem_is_store(info))
		add(WRITTEN_LINES, address >> LINE_SHIFT);
}

static void on_other_code(unsigned int cpu, void *unused)
{
	if (!visit.instructions)
		return;
	for (int i = 0; i < MAX_KINDS; i++) {
		if (!times[i] || !memcmp(&kinds[i], &visit, sizeof(visit))) {
			kinds[i] = visit;
			times[i]++;
			break;
		}
	}
	nr_visits++;
	visit = (struct kind){ 0 };
}

/* In a load or store, bits 9:5 are the base register, and 31 is the stack pointer. */
static bool uses_stack(const struct qemu_plugin_insn *insn)
{
	const uint32_t *opcode = qemu_plugin_insn_data(insn);

	return (*opcode >> 5 & 31) == 31;
}

static void on_translation(uint64_t id, struct qemu_plugin_tb *block)
{
	if (qemu_plugin_tb_vaddr(block) - MODULES_START >= MODULES_SIZE) {
		qemu_plugin_register_vcpu_tb_exec_cb(block, on_other_code, NO_REGISTERS, NULL);
		return;
	}
	for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
		struct qemu_plugin_insn *insn = qemu_plugin_tb_get_insn(block, i);

		qemu_plugin_register_vcpu_insn_exec_cb(insn, on_instruction, NO_REGISTERS,
						       (void *)qemu_plugin_insn_vaddr(insn));
		if (!uses_stack(insn))
			qemu_plugin_register_vcpu_mem_cb(insn, on_access, NO_REGISTERS,
							 LOADS_AND_STORES, NULL);
	}
}

static void report(uint64_t id, void *unused)
{
	printf("%14s %12s %12s %12s %12s %12s\n", "instructions", "code lines", "data lines",
	       "written", "data pages", "visits");
	for (int i = 0; i < MAX_KINDS; i++) {
		const unsigned int *size = kinds[i].size;

		if (times[i] > nr_visits / 5)
			printf("%14u %12u %12u %12u %12u %12lu\n", kinds[i].instructions,
			       size[CODE_LINES], size[DATA_LINES], size[WRITTEN_LINES],
			       size[DATA_PAGES], times[i]);
	}
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
	qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
	qemu_plugin_register_atexit_cb(id, report, NULL);
	return 0;
}
