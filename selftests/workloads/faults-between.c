// SPDX-License-Identifier: GPL-2.0-only
/*
 * faults-between PAGES COMMAND: runs the shell command twice. In between, and at
 * no other time, the process $WORKER causes exactly PAGES page faults.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/worker.h"

int main(int argc, char **argv)
{
	struct worker worker;
	char pid[16];

	if (argc != 3)
		errx(2, "usage: faults-between PAGES COMMAND");
	worker = worker_start(NULL);
	snprintf(pid, sizeof(pid), "%d", worker.pid);
	setenv("WORKER", pid, 1);
	if (system(argv[2]))
		return 1;
	worker_do(worker, cause_faults, atol(argv[1]));
	if (system(argv[2]))
		return 1;
	worker_stop(worker);
	return 0;
}
