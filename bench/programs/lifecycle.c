// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: lifecycle fork | thread | exec ROUNDS
 *        lifecycle move | bare-move ROUNDS CGROUP CGROUP
 *
 * Repeats the operation, for the caller to time. Run it on one CPU.
 */
#include <pthread.h>
#include <sys/personality.h>
#include <sys/wait.h>

#include "bench.h"

#define BURST 64

static char **cgroups;
static int procs[2];

static void spawn(const char *program)
{
	pid_t pid = check(fork(), "fork");
	int status;

	if (!pid)
		_exit(program ? execl(program, program, NULL) : 0);
	if (waitpid(pid, &status, 0) != pid || status)
		errx(1, "the child failed");
}

static void *nothing(void *unused)
{
	return NULL;
}

static void operate(const char *name, int round)
{
	pthread_t thread;

	if (!strcmp(name, "fork"))
		spawn(NULL);
	else if (!strcmp(name, "exec"))
		spawn("/proc/self/exe");
	else if (!strcmp(name, "move"))
		move_to(cgroups[round & 1], getpid());
	else if (!strcmp(name, "bare-move"))
		check(write(procs[round & 1], "0", 1), "cgroup.procs");
	else if (pthread_create(&thread, NULL, nothing, NULL) || pthread_join(thread, NULL))
		errx(1, "cannot create a thread");
}

/* Real-time bursts make the order of the tasks repeat; between them, workers catch up. */
static void repeat(const char *name, int rounds)
{
	for (int i = 0; i < rounds; i++) {
		if (i % BURST == 0) {
			sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){ 0 });
			sched_yield();
			become_realtime();
		}
		operate(name, i);
	}
}

int main(int argc, char **argv)
{
	/* As the program that "exec" runs */
	if (argc < 3)
		return 0;
	/* The cost of a fork depends on where the mappings happen to lie. */
	if (!(personality(ADDR_NO_RANDOMIZE) & ADDR_NO_RANDOMIZE))
		check(execv("/proc/self/exe", argv), "exec");
	cgroups = argv + 3;
	for (int i = 0; i < 2 && cgroups[i]; i++)
		procs[i] = open_procs(cgroups[i]);

	repeat(argv[1], atoi(argv[2]));
	return 0;
}
