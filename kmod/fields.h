/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TLBWALK_FIELDS_H
#define TLBWALK_FIELDS_H

#include "snapshot.h"

#include <linux/seq_file.h>

unsigned int tw_number_width(u64 value);

/* A number that is not @present is written as "-". */
void tw_put_first(struct seq_file *m, bool present, u64 value, unsigned int width);
void tw_put_number(struct seq_file *m, bool present, u64 value, unsigned int width);
void tw_put_percent(struct seq_file *m, u64 part, u64 whole, unsigned int width);
void tw_put_word(struct seq_file *m, const char *word, unsigned int width);

/* Each of these ends the line. */
void tw_end_line(struct seq_file *m);
void tw_put_last_name(struct seq_file *m, const char *name);
void tw_put_last_path(struct seq_file *m, const struct tw_snapshot *snapshot,
		      const struct tlbwalk_cgroup *cgroup);

#endif
