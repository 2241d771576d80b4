// SPDX-License-Identifier: GPL-2.0-only
/*
 * hot-misses [ROUNDS]: two functions that read equally often, of which only one
 * misses the TLB. 0 rounds never end.
 */
#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>

#define TABLE_SIZE	(128UL << 20)
#define READS		100000

#define __distinct	__attribute__((__noinline__))

static __distinct unsigned long scattered_reads(const char *table, unsigned long seed)
{
	for (int i = 0; i < READS; i++) {
		seed = seed * 6364136223846793005UL + 1442695040888963407UL;
		seed += __atomic_load_n(&table[(seed >> 24) % TABLE_SIZE], __ATOMIC_RELAXED);
	}
	return seed;
}

static __distinct unsigned long sequential_reads(const char *table, unsigned long seed)
{
	for (int i = 0; i < READS; i++) {
		seed = seed * 6364136223846793005UL + 1442695040888963407UL;
		seed += __atomic_load_n(&table[i], __ATOMIC_RELAXED);
	}
	return seed;
}

int main(int argc, char **argv)
{
	unsigned long rounds = argc > 1 ? strtoul(argv[1], NULL, 0) : 100, seed = 1;
	char *table = mmap(NULL, TABLE_SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (table == MAP_FAILED)
		err(1, "mmap");
	madvise(table, TABLE_SIZE, MADV_NOHUGEPAGE);
	madvise(table, TABLE_SIZE, MADV_POPULATE_READ);
	do {
		seed = sequential_reads(table, scattered_reads(table, seed));
	} while (--rounds);
	return !seed;
}
