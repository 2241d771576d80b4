/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SELFTESTS_LEAKS_H
#define SELFTESTS_LEAKS_H

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "host.h"

#define KMEMLEAK	"/sys/kernel/debug/kmemleak"

/* On a kernel with kmemleak, whether it finds a leak. Call with the module unloaded. */
static inline bool kernel_leaked(void)
{
	char *report;

	if (access(KMEMLEAK, F_OK))
		return false;
	/* It overlooks young objects, and those that changed since the scan before. */
	write_text(KMEMLEAK, "scan");
	sleep(6);
	write_text(KMEMLEAK, "scan");
	report = read_text(KMEMLEAK, NULL);
	fputs(report, stderr);
	return *report;
}

#endif
