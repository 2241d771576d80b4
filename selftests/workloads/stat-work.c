// SPDX-License-Identifier: GPL-2.0-only
/* stat-work STEP[=VALUE]...: known work, one step after another, for stat, advise and try */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#define PAGE		4096UL
#define HUGE_PAGE	(2UL << 20)
#define THREAD_FAULTS	1000
#define MAX_THREADS	4096

static pthread_t threads[MAX_THREADS];
static size_t nr_threads;
static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;

static unsigned long number(const char *text)
{
	return strtoul(text, NULL, 0);
}

static void touch(char *memory, size_t size)
{
	for (size_t at = 0; at < size; at += PAGE)
		__atomic_store_n(memory + at, 1, __ATOMIC_RELAXED);
}

/* An aligned mapping that merges with no other */
static void map(size_t size, int flags, int advice)
{
	char *memory =
		mmap(NULL, size + 2 * HUGE_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory != MAP_FAILED)
		memory = mmap(memory + HUGE_PAGE - (size_t)memory % HUGE_PAGE, size,
			      PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
	if (memory == MAP_FAILED || madvise(memory, size, advice))
		err(1, "mapping");
	touch(memory, size);
}

static void *fault_after_gate(void *unused)
{
	pthread_mutex_lock(&gate);
	pthread_mutex_unlock(&gate);
	map(THREAD_FAULTS * PAGE, MAP_PRIVATE, MADV_NOHUGEPAGE);
	return unused;
}

static void start_threads(size_t nr)
{
	while (nr-- && nr_threads < MAX_THREADS)
		if (pthread_create(&threads[nr_threads++], NULL, fault_after_gate, NULL))
			errx(1, "cannot start a thread");
}

static void spin(unsigned long loops)
{
	while (loops--)
		asm volatile("" : "+r"(loops));
}

/* TIMES,CODE N,CODE N...: has the test PMU count these, in many small steps. */
static void cause_events(char *list)
{
	int fd = open("/sys/module/fake_pmu/parameters/add", O_WRONLY);

	for (unsigned long times = number(list); times; times--)
		for (char *comma = strchr(list, ','); comma; comma = strchr(comma + 1, ','))
			if (write(fd, comma + 1, strcspn(comma + 1, ",")) < 0)
				err(1, "test PMU");
	close(fd);
}

static int thp_is_disabled(void)
{
	return prctl(PR_GET_THP_DISABLE, 0UL, 0UL, 0UL, 0UL);
}

static void append(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_APPEND, 0666);

	if (fd < 0 || write(fd, text, strlen(text)) < 0)
		err(1, "%s", path);
	close(fd);
}

static void allocate(size_t size)
{
	static char *memory;

	memory = malloc(size);
	if (!memory)
		err(1, "malloc");
	touch(memory, size);
}

static void step(const char *name, char *value)
{
	if (!strcmp(name, "spin"))
		spin(number(value));
	else if (!strcmp(name, "faults"))
		map(number(value) * PAGE, MAP_PRIVATE, MADV_NOHUGEPAGE);
	else if (!strcmp(name, "plain"))
		map(number(value) << 20, MAP_PRIVATE, MADV_NORMAL);
	else if (!strcmp(name, "advised"))
		map(number(value) << 20, MAP_PRIVATE, MADV_HUGEPAGE);
	else if (!strcmp(name, "shared"))
		map(number(value) << 20, MAP_SHARED, MADV_NORMAL);
	else if (!strcmp(name, "malloc"))
		allocate(number(value) << 20);
	else if (!strcmp(name, "threads"))
		start_threads(number(value));
	else if (!strcmp(name, "events"))
		cause_events(value);
	else if (!strcmp(name, "log"))
		append(value, thp_is_disabled() ? "s" : "h");
	else if (!strcmp(name, "await"))
		while (access(value, F_OK))
			usleep(10000);
	else if (!strcmp(name, "sleep"))
		usleep(1000 * number(value));
	else
		errx(2, "unknown: %s", name);
}

/* Threads do their faults after the last step. */
int main(int argc, char **argv)
{
	pthread_mutex_lock(&gate);
	for (int i = 1; i < argc; i++) {
		char *value = argv[i];
		const char *name = strsep(&value, "=");

		step(name, value ?: "");
	}
	pthread_mutex_unlock(&gate);
	while (nr_threads)
		pthread_join(threads[--nr_threads], NULL);
	return 0;
}
