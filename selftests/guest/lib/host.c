// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>

#include "host.h"

static const char *cgroup_base;

double seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

char *format(const char *how, ...)
{
	va_list args;
	char *text;

	va_start(args, how);
	MUST(vasprintf(&text, how, args) >= 0);
	va_end(args);
	return text;
}

int try_write(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY), error;

	if (fd < 0)
		return errno;
	error = write(fd, text, strlen(text)) < 0 ? errno : 0;
	close(fd);
	return error;
}

void write_text(const char *path, const char *text)
{
	errno = try_write(path, text);
	if (errno)
		err(1, "writing %s to %s", text, path);
}

char *read_text(const char *path, size_t *size)
{
	size_t length = 0, room = 0;
	int fd = open(path, O_RDONLY);
	char *text = NULL;
	ssize_t got = 0;

	if (fd < 0)
		err(1, "opening %s", path);
	do {
		length += got;
		if (length == room) {
			room = 2 * room + 8192;
			text = realloc(text, room);
			MUST(text);
		}
		got = read(fd, text + length, room - length);
	} while (got > 0);
	if (got < 0)
		err(1, "reading %s", path);
	close(fd);
	text[length] = '\0';
	if (size)
		*size = length;
	return text;
}

int try_load(const char *params)
{
	int fd = open(getenv("TLBWALK_KO") ?: "tlbwalk.ko", O_RDONLY), error;

	MUST(fd >= 0);
	error = syscall(SYS_finit_module, fd, params, 0) ? errno : 0;
	close(fd);
	return error;
}

int try_unload(void)
{
	return syscall(SYS_delete_module, "tlbwalk", O_NONBLOCK) ? errno : 0;
}

void load(const char *params)
{
	try_unload();
	errno = try_load(params);
	if (errno)
		err(1, "loading with %s", params);
}

bool is_gone(void)
{
	return access(TLBWALK_DEVICE, F_OK) && access(SYSFS, F_OK) && access(DEBUGFS, F_OK);
}

void unload(void)
{
	MUST(EVENTUALLY(try_unload() != EWOULDBLOCK));
	MUST(is_gone());
}

void cgroups_begin(void)
{
	bool hybrid = !access("/sys/fs/cgroup/unified", F_OK);

	cgroup_base = format("/sys/fs/cgroup%s/selftest%d", hybrid ? "/unified" : "", getpid());
	MUST(!mkdir(cgroup_base, 0755));
}

static int remove_folder(const char *path, const struct stat *status, int type, struct FTW *where)
{
	/* A task that was killed takes a moment to leave. */
	return type == FTW_DP && !EVENTUALLY(!rmdir(path) || errno != EBUSY);
}

void cgroups_end(void)
{
	MUST(!nftw(cgroup_base, remove_folder, 16, FTW_DEPTH | FTW_PHYS));
}

char *cgroup_file(const char *name, const char *file)
{
	return format("%s/%s/%s", cgroup_base, name, file);
}

__u64 cgroup_id(const char *name)
{
	struct stat status;

	MUST(!stat(cgroup_file(name, ""), &status));
	return status.st_ino;
}

__u64 cgroup_make(const char *name)
{
	MUST(!mkdir(cgroup_file(name, ""), 0755));
	return cgroup_id(name);
}

void cgroup_enter(const char *name, pid_t pid)
{
	write_text(cgroup_file(name, "cgroup.procs"), format("%d", pid));
}

void cgroup_remove(const char *name)
{
	MUST(EVENTUALLY(!rmdir(cgroup_file(name, ""))));
}

void pin(pid_t pid, int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	MUST(!sched_setaffinity(pid, sizeof(set), &set));
}
