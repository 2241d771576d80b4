/* SPDX-License-Identifier: GPL-2.0-only */
/* Where snapshots come from: the device, or a recording. */
#ifndef TLBWALK_SNAPSHOT_SOURCE_H
#define TLBWALK_SNAPSHOT_SOURCE_H

#include "snapshot/snapshot.h"
#include "snapshot/window.h"

struct source {
	/* NULL for the device, which is open only during a read */
	FILE *file;
	const char *name;
	struct window window;
	/* Snapshots so far, and those of them that were passed over to reach a later one */
	u64 nr_read, nr_damaged;
	/* What is wrong with the first of those, in one line */
	char damage[512];
	/* After a read that gave nothing: the cause in one line, or "" at a clean end */
	char error[512];
	/* The error is only that the recording stops within a snapshot. */
	bool cut_off;
};

static inline bool source_failed(const struct source *source)
{
	return source->error[0] && !source->cut_off;
}

/* @path is NULL for the device and "-" for standard input. False if a file does not open. */
bool source_open(struct source *source, const char *path);
void source_close(struct source *source);
/* The next totals, or NULL. Neither prints nor dies. */
struct snapshot *source_read(struct source *source);
/* The same, but of a recording the last that can be read */
struct snapshot *source_read_last(struct source *source);
/* Prints what has gone wrong, if anything, and exits unless the end was merely cut off. */
void source_report(const struct source *source);
/* source_read_last(), then source_report() */
struct snapshot *source_latest(struct source *source);
/* snapshot_diff() for the snapshot just read; a contradiction is an error of the source. */
struct snapshot *source_diff(struct source *source, const struct snapshot *before,
			     const struct snapshot *after);

#endif
