/* SPDX-License-Identifier: GPL-2.0-only */
/* What /proc tells of a process that was there before its records began. */
#ifndef TLBWALK_HOT_PROCFS_H
#define TLBWALK_HOT_PROCFS_H

#include "hot/space.h"

#define ANONYMOUS	"[anon]"

typedef void maps_visit(const struct mapping *mapping, void *context);

/* @name as the kernel gives it, in a record or in /proc */
const char *mapping_name(const char *name);
/* Visits nothing if the process is gone. */
void procfs_maps(u32 pid, maps_visit *visit, void *context);
/* Its name, from intern(), and when it began, on the monotonic clock */
bool procfs_identity(u32 pid, const char **comm, s64 *start_ns);
/* Its PID in its own namespace, and the owner of the files that it makes */
bool procfs_credentials(u32 pid, u32 *inner_pid, u32 *uid);

/* From @time on @clock to the monotonic clock */
s64 to_monotonic(clockid_t clock, struct timespec time);
/* What process @pid has used; 0 stands for this one. 0 if it is gone. */
u64 cpu_time_ns(pid_t pid);

#endif
