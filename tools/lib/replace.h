/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing a file so that readers see all of the old one or all of the new. */
#ifndef TLBWALK_LIB_REPLACE_H
#define TLBWALK_LIB_REPLACE_H

#include "lib/util.h"

struct replacement {
	FILE *file;
	const char *path;
	char *temporary;
};

/* Both return false with errno set, and then leave nothing behind. */
bool replacement_begin(struct replacement *new, const char *path);
bool replacement_finish(struct replacement *new, bool sync);

#endif
