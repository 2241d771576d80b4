/* SPDX-License-Identifier: GPL-2.0-only */
/* The calls that lines.c needs from version 1 of QEMU's plugin interface: Debian has no header. */
#ifndef QEMU_PLUGIN_H
#define QEMU_PLUGIN_H

#define NO_REGISTERS		0
#define LOADS_AND_STORES	3

struct qemu_plugin_tb;
struct qemu_plugin_insn;

typedef void (*exec_fn)(unsigned int cpu, void *data);
typedef void (*access_fn)(unsigned int cpu, uint32_t info, uint64_t address, void *data);
typedef void (*translation_fn)(uint64_t id, struct qemu_plugin_tb *block);
typedef void (*exit_fn)(uint64_t id, void *data);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, translation_fn fn);
void qemu_plugin_register_atexit_cb(uint64_t id, exit_fn fn, void *data);
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_plugin_tb *block, exec_fn fn, int flags,
					  void *data);
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_plugin_insn *insn, exec_fn fn, int flags,
					    void *data);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_plugin_insn *insn, access_fn fn, int flags,
				      int kinds, void *data);

uint64_t qemu_plugin_tb_vaddr(const struct qemu_plugin_tb *block);
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *block);
struct qemu_plugin_insn *qemu_plugin_tb_get_insn(const struct qemu_plugin_tb *block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_plugin_insn *insn);
const void *qemu_plugin_insn_data(const struct qemu_plugin_insn *insn);
bool qemu_plugin_mem_is_store(uint32_t info);

#endif
