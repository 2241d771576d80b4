// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: reader READS FILE [delay]
 *
 * Reads the file to its end that many times, and prints the median CPU time of one. With "delay",
 * prints instead the longest that a real-time thread on the same CPU had to wait meanwhile.
 */
#include <pthread.h>

#include "bench.h"

#define MAX_READS 100
#define NAP_US 100
/* Long enough for the counts of a busy CPU to go stale */
#define PAUSE_US 30000

static _Atomic double longest_delay;

static void *watch_delay(void *unused)
{
	become_realtime();
	for (;;) {
		double due = clock_ns(CLOCK_MONOTONIC) + NAP_US * 1e3, delay;

		usleep(NAP_US);
		delay = clock_ns(CLOCK_MONOTONIC) - due;
		if (delay > longest_delay)
			longest_delay = delay;
	}
	return NULL;
}

static double read_ns(const char *path)
{
	static char buffer[128 << 10];
	double start = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	int fd = check(open(path, O_RDONLY), path);

	while (check(read(fd, buffer, sizeof(buffer)), path))
		;
	close(fd);
	return clock_ns(CLOCK_THREAD_CPUTIME_ID) - start;
}

int main(int argc, char **argv)
{
	int reads = argc > 2 ? atoi(argv[1]) : 0;
	double times[MAX_READS];
	pthread_t watcher;

	if (reads < 1 || reads > MAX_READS)
		errx(2, "usage: reader READS FILE [delay]");
	if (argv[3] && pthread_create(&watcher, NULL, watch_delay, NULL))
		errx(1, "cannot create a thread");
	for (int i = 0; i < reads; i++) {
		if (i)
			usleep(PAUSE_US);
		times[i] = read_ns(argv[2]);
	}
	printf("%.0f\n", argv[3] ? longest_delay : median(times, reads));
	return 0;
}
