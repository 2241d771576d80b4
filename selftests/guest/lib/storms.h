/* SPDX-License-Identifier: GPL-2.0-only */
/* What the torture test runs at once. Each storm does one random step, and is called again. */
#ifndef SELFTESTS_STORMS_H
#define SELFTESTS_STORMS_H

#include "host.h"

struct storm {
	const char *name;
	void (*step)(void);
	/* It stops the counting for a while, so that no count is known. */
	bool interrupts_counting;
};

extern const struct storm storms[];
extern const unsigned int nr_storms;

/* The module's parameters in this round, and a process to be moved between witness/0 and /1 */
extern const char *storm_params;
extern pid_t storm_witness;

void storms_calm(void);

#endif
