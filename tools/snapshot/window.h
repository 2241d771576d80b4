/* SPDX-License-Identifier: GPL-2.0-only */
/* Bytes that have been read from a stream but not used yet, as a pipe cannot go back. */
#ifndef TLBWALK_SNAPSHOT_WINDOW_H
#define TLBWALK_SNAPSHOT_WINDOW_H

#include "lib/util.h"

struct window {
	char *memory;
	size_t start, size;
};

static inline const char *window_bytes(const struct window *window)
{
	return window->memory + window->start;
}

static inline void window_drop(struct window *window, size_t size)
{
	window->start += size;
	window->size -= size;
}

/* Reads until it holds @size bytes, and no further. False if the stream ends first. */
bool window_fill(struct window *window, FILE *file, size_t size);
void window_release(struct window *window);

#endif
