// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: pingpong ROUNDS REQUESTS ANSWERS CGROUP [PARTNER_CGROUP]
 *
 * Two tasks that hand a byte to and fro: threads, or processes if the partner has a cgroup.
 * Run it on one CPU. For each byte in the FIFO REQUESTS, it writes to the FIFO ANSWERS the time
 * of one switch. It lives on in between, so that monitors can come and go around the same tasks.
 */
#include <pthread.h>

#include "bench.h"

#define BATCHES 41
#define SETTLE_US 50000

static int ping[2], pong[2];

static void *partner(void *unused)
{
	char byte;

	while (read(ping[0], &byte, 1) == 1)
		check(write(pong[1], &byte, 1), "pipe");
	exit(0);
}

static void start_partner(const char *cgroup)
{
	pthread_t thread;
	pid_t pid;

	if (!cgroup) {
		if (pthread_create(&thread, NULL, partner, NULL))
			errx(1, "cannot create a thread");
		return;
	}
	pid = check(fork(), "fork");
	if (!pid) {
		close(ping[1]);
		partner(NULL);
	}
	move_to(cgroup, pid);
}

static double switch_ns(int rounds)
{
	double batches[BATCHES];
	char byte = 0;

	/* Let whoever asked go to sleep: a switch costs more while other tasks are runnable. */
	usleep(SETTLE_US);
	for (int batch = 0; batch < BATCHES; batch++) {
		double start = clock_ns(CLOCK_MONOTONIC);

		for (int i = 0; i < rounds; i++) {
			check(write(ping[1], &byte, 1), "pipe");
			check(read(pong[0], &byte, 1), "pipe");
		}
		batches[batch] = (clock_ns(CLOCK_MONOTONIC) - start) / (2 * rounds);
	}
	return median(batches, BATCHES);
}

int main(int argc, char **argv)
{
	int requests;
	char byte;

	if (argc < 5)
		errx(2, "usage: pingpong ROUNDS REQUESTS ANSWERS CGROUP [PARTNER_CGROUP]");
	check(pipe(ping) | pipe(pong), "pipe");
	become_realtime();
	move_to(argv[4], 0);
	start_partner(argv[5]);

	requests = check(open(argv[2], O_RDWR), argv[2]);
	while (read(requests, &byte, 1) == 1) {
		int answers = check(open(argv[3], O_WRONLY), argv[3]);

		dprintf(answers, "%.1f\n", switch_ns(atoi(argv[1])));
		close(answers);
	}
	return 1;
}
