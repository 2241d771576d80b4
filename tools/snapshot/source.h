/* SPDX-License-Identifier: GPL-2.0-only */
/* Where snapshots come from: the device, or a recording. */
#ifndef TLBWALK_SNAPSHOT_SOURCE_H
#define TLBWALK_SNAPSHOT_SOURCE_H

#include "snapshot/snapshot.h"

struct source {
	/* NULL for the device, which is open only during a read */
	FILE *file;
	const char *name;
	/* Whole snapshots so far */
	u64 nr_read;
	/* After a read that gave nothing: the cause in one line, or "" at a clean end */
	char error[512];
	/* The error is only that the recording stops within a snapshot. */
	bool cut_off;
};

/* @path is NULL for the device and "-" for standard input. Dies if a file does not open. */
void source_open(struct source *source, const char *path);
void source_close(struct source *source);
/* The next totals, or NULL. Neither prints nor dies. */
struct snapshot *source_read(struct source *source);
/* After a read that gave nothing: dies, or warns if the recording was merely cut off. */
void source_report(const struct source *source);
/* The same as source_read(), then source_report() if need be */
struct snapshot *source_next(struct source *source);
/* The device's totals now, or a recording's last. Never NULL. */
struct snapshot *source_latest(struct source *source);
/* snapshot_diff() for the snapshot just read; a contradiction is an error of the source. */
struct snapshot *source_diff(struct source *source, const struct snapshot *before,
			     const struct snapshot *after);

#endif
