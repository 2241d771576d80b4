/* SPDX-License-Identifier: GPL-2.0-only */
/* The module, cgroups and files. A step that must work and does not ends the test. */
#ifndef SELFTESTS_HOST_H
#define SELFTESTS_HOST_H

#include <err.h>
#include <stdbool.h>
#include <sys/types.h>
#include <unistd.h>

#include "uapi/tlbwalk.h"

#define DEBUGFS		"/sys/kernel/debug/tlbwalk/"
#define SYSFS		"/sys/kernel/tlbwalk/"
#define FAULTS		"events=faults:1:2:u"

#define MUST(condition) ((condition) ? (void)0 : \
			 err(1, "%s:%d: %s", __FILE__, __LINE__, #condition))

/* Whether @condition came true within a minute */
#define EVENTUALLY(condition) ({					\
	double _end = seconds() + 60;					\
	bool _met;							\
									\
	while (!(_met = (condition)) && seconds() < _end)		\
		usleep(20000);						\
	_met;								\
})

double seconds(void);
/* The result lives as long as the test. */
char *format(const char *how, ...) __attribute__((format(printf, 1, 2)));

/* These return 0 or an errno. */
int try_write(const char *path, const char *text);
int try_load(const char *params);
int try_unload(void);

char *read_text(const char *path, size_t *size);
void write_text(const char *path, const char *text);
/* Replaces the module if it is loaded. */
void load(const char *params);
void unload(void);
/* Whether none of its files is left */
bool is_gone(void);

/* Names are relative to a cgroup that is this test's own, and which "" names. */
void cgroups_begin(void);
void cgroups_end(void);
char *cgroup_file(const char *name, const char *file);
__u64 cgroup_make(const char *name);
void cgroup_enter(const char *name, pid_t pid);
void cgroup_remove(const char *name);
__u64 cgroup_id(const char *name);

void pin(pid_t pid, int cpu);

#endif
