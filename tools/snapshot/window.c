// SPDX-License-Identifier: GPL-2.0-only
#include "snapshot/window.h"

/* Memory follows the bytes that arrive, not the size that a header claims. */
#define LARGEST_STEP	(32UL << 20)

bool window_fill(struct window *window, FILE *file, size_t size)
{
	/* The first end counts, or a snapshot that is being written would look damaged. */
	while (window->size < size && !feof(file) && !ferror(file)) {
		size_t step = size - window->size < LARGEST_STEP ? size - window->size :
								   LARGEST_STEP;

		if (window->start)
			memmove(window->memory, window_bytes(window), window->size);
		window->start = 0;
		window->memory = xreallocarray(window->memory, window->size + step, 1);
		window->size += fread(window->memory + window->size, 1, step, file);
	}
	return window->size >= size;
}

void window_release(struct window *window)
{
	free(window->memory);
	*window = (struct window){};
}
