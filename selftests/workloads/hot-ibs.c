// SPDX-License-Identifier: GPL-2.0-only
/*
 * Causes samples of the test IBS PMUs. Each argument is one of
 *
 *	op,SITE,COUNT,PERIOD,CAPS,DATA3,DATA
 *	fetch,SITE,COUNT,PERIOD,CAPS,CONTROL,EXTENDED
 *
 * SITE is 0, 1 or 2: the function site_N, and region N of a mapping at TABLE.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define TABLE	0x1000000000UL
#define REGION	(2UL << 20)

enum { SITE, COUNT, PERIOD, CAPS, FIRST, SECOND, NR_FIELDS };

#define DEFINE_SITE(n)	static int site_##n(void) { return n; }
DEFINE_SITE(0)
DEFINE_SITE(1)
DEFINE_SITE(2)

static void emit(int fd, char *text)
{
	static int (*const sites[])(void) = { site_0, site_1, site_2 };
	const char *kind = strsep(&text, ",");
	unsigned long field[NR_FIELDS], ip;
	char registers[128];

	for (int i = 0; i < NR_FIELDS; i++)
		field[i] = strtoull(strsep(&text, ",") ?: "", NULL, 0);
	ip = (unsigned long)sites[field[SITE] % 3];
	if (!strcmp(kind, "op"))
		snprintf(registers, sizeof(registers), "0 %lx %lx 0 %lx %lx 0", ip, field[SECOND],
			 field[FIRST], TABLE + field[SITE] * REGION);
	else
		snprintf(registers, sizeof(registers), "%lx %lx 0 %lx", field[FIRST], ip,
			 field[SECOND]);
	if (dprintf(fd, "%s %lx %lx %lx %s", kind, field[COUNT], field[PERIOD], field[CAPS],
		    registers) < 0)
		err(1, "emit");
}

int main(int argc, char **argv)
{
	int fd = open("/sys/module/fake_ibs/parameters/emit", O_WRONLY);

	if (fd < 0 || mmap((void *)TABLE, 3 * REGION, PROT_READ,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
		err(1, "setting up");
	for (int i = 1; i < argc; i++)
		emit(fd, argv[i]);
	return 0;
}
