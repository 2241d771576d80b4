// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: crowd PREFIX FIRST LAST THREADS
 *
 * Makes the cgroups PREFIX<FIRST> to PREFIX<LAST>, and leaves in each a sleeping process with
 * that many threads.
 */
#include <limits.h>
#include <sys/stat.h>

#include "bench.h"

#define MAX_THREADS 16
#define STACK_SIZE 8192
#define THREAD_FLAGS (CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD)

static int sleep_for_ever(void *unused)
{
	return pause();
}

/* Not pthreads, whose stacks would be most of the cost of 50,000 threads. */
static void inhabit(const char *cgroup, int threads, int ready)
{
	char stacks[MAX_THREADS][STACK_SIZE];

	move_to(cgroup, 0);
	for (int i = 1; i < threads; i++)
		check(clone(sleep_for_ever, stacks[i], THREAD_FLAGS, NULL), "clone");
	check(write(ready, "", 1), "pipe");
	close_range(0, ~0U, 0);
	_exit(pause());
}

int main(int argc, char **argv)
{
	if (argc != 5 || atoi(argv[4]) > MAX_THREADS)
		errx(2, "usage: crowd PREFIX FIRST LAST THREADS");

	for (int i = atoi(argv[2]); i <= atoi(argv[3]); i++) {
		char cgroup[PATH_MAX], byte;
		int ready[2];

		snprintf(cgroup, sizeof(cgroup), "%s%d", argv[1], i);
		check(mkdir(cgroup, 0755), cgroup);
		check(pipe(ready), "pipe");
		if (!check(fork(), "fork"))
			inhabit(cgroup, atoi(argv[4]), ready[1]);
		close(ready[1]);
		if (read(ready[0], &byte, 1) != 1)
			errx(1, "no process in %s", cgroup);
		close(ready[0]);
	}
	return 0;
}
