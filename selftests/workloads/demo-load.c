// SPDX-License-Identifier: GPL-2.0-only
/*
 * demo-load scattered | sequential | spin: the same endless loop with three patterns of access.
 * It goes into the background once its table is mapped, under the name of the pattern.
 */
#include <err.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#define TABLE_SIZE	(64UL << 20)

#define __distinct	__attribute__((__noinline__, __noclone__, __noreturn__))

static __always_inline __attribute__((__noreturn__)) void read_by(const char *table, size_t stride)
{
	for (size_t i = 0;; i += stride)
		__atomic_load_n(&table[i % TABLE_SIZE], __ATOMIC_RELAXED);
}

static __distinct void look_up_scattered(const char *table)
{
	read_by(table, 2654435761);
}

static __distinct void scan_in_order(const char *table)
{
	read_by(table, 8);
}

int main(int argc, char **argv)
{
	char *table = mmap(NULL, TABLE_SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (argc != 2)
		errx(2, "usage: demo-load scattered | sequential | spin");
	if (table == MAP_FAILED)
		err(1, "mmap");
	prctl(PR_SET_NAME, argv[1]);
	madvise(table, TABLE_SIZE, MADV_NOHUGEPAGE);
	madvise(table, TABLE_SIZE, MADV_POPULATE_READ);
	if (daemon(1, 0))
		err(1, "daemon");

	if (!strcmp(argv[1], "spin"))
		read_by(table, 0);
	if (!strcmp(argv[1], "scattered"))
		look_up_scattered(table);
	scan_in_order(table);
}
