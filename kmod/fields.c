// SPDX-License-Identifier: GPL-2.0-only
/*
 * The fields of a line of text. Each is followed by a space, up to the last.
 * They are written without printf, which would cost several times more.
 */
#include "fields.h"

#include <linux/math64.h>

/* The digits of any number, and a point */
#define NUMBER_SIZE	24

static void put_right(struct seq_file *m, const char *field, size_t length, unsigned int width)
{
	size_t pad = width > length ? width - length : 0, room;
	char *out;

	room = seq_get_buf(m, &out);
	if (room <= pad + length + 1) {
		seq_commit(m, -1);
		return;
	}
	memset(out, ' ', pad);
	memcpy(out + pad, field, length);
	out[pad + length] = ' ';
	seq_commit(m, pad + length + 1);
}

void tw_put_word(struct seq_file *m, const char *word, unsigned int width)
{
	put_right(m, word, strlen(word), width);
}

/* Writes backwards from @end, and returns the start. */
static char *digits(char *end, u64 value)
{
	do
		*--end = '0' + value % 10;
	while (value /= 10);
	return end;
}

void tw_put_number(struct seq_file *m, bool present, u64 value, unsigned int width)
{
	char field[NUMBER_SIZE], *end = field + sizeof(field), *start = end - 1;

	if (present)
		start = digits(end, value);
	else
		*start = '-';
	put_right(m, start, end - start, width);
}

/* The first field is flush left, so that a line starts with it. */
void tw_put_first(struct seq_file *m, bool present, u64 value, unsigned int width)
{
	size_t start = m->count;

	tw_put_number(m, present, value, 0);
	if (m->count - start <= width)
		put_right(m, "", 0, width - (m->count - start));
}

void tw_put_percent(struct seq_file *m, u64 part, u64 whole, unsigned int width)
{
	char field[NUMBER_SIZE], *end = field + sizeof(field), *start;
	u64 hundredths;

	while (part > U64_MAX / 20000) {
		part >>= 1;
		whole >>= 1;
	}
	hundredths = div64_u64(part * 10000 + whole / 2, whole ?: 1);
	start = digits(end, hundredths % 100 + 100);
	*start = '.';
	start = digits(start, hundredths / 100);
	put_right(m, start, end - start, width);
}

unsigned int tw_number_width(u64 value)
{
	char field[NUMBER_SIZE], *end = field + sizeof(field);

	return end - digits(end, value);
}

/* Turns the space after the last field into a newline. */
void tw_end_line(struct seq_file *m)
{
	if (!seq_has_overflowed(m))
		m->buf[m->count - 1] = '\n';
}

/* Writes @name, escaped, backwards from @end. Returns its start, or NULL at @limit. */
static char *escape(const char *limit, char *end, const char *name, size_t length)
{
	while (length--) {
		u8 c = name[length];

		if (end - limit < 5)
			return NULL;
		if (c > ' ' && c < 0x7f && c != '\\') {
			*--end = c;
			continue;
		}
		*--end = '0' + (c & 7);
		*--end = '0' + (c >> 3 & 7);
		*--end = '0' + (c >> 6);
		*--end = '\\';
	}
	return end;
}

/* Ends the line with what was written backwards, from the end of the buffer to @start. */
static void commit_backwards(struct seq_file *m, const char *start)
{
	size_t length;

	if (!start) {
		seq_commit(m, -1);
		return;
	}
	length = m->buf + m->size - start;
	memmove(m->buf + m->count, start, length);
	seq_commit(m, length);
	seq_putc(m, '\n');
}

void tw_put_last_name(struct seq_file *m, const char *name)
{
	/* An empty name shows its NUL, so that it is still a field. */
	commit_backwards(m, escape(m->buf + m->count, m->buf + m->size, name, strlen(name) ?: 1));
}

void tw_put_last_path(struct seq_file *m, const struct tw_snapshot *snapshot,
		      const struct tlbwalk_cgroup *cgroup)
{
	const void *root = tw_snapshot_row(snapshot, TLBWALK_SECTION_CGROUPS, 0);
	char *start = m->buf + m->size;

	do {
		const char *name = tw_snapshot_row(snapshot, TLBWALK_SECTION_STRINGS, cgroup->name);

		start = escape(m->buf + m->count, start, name, strlen(name));
		if (start && cgroup->id)
			start = escape(m->buf + m->count, start, "/", 1);
		cgroup = tw_snapshot_row(snapshot, TLBWALK_SECTION_CGROUPS, cgroup->parent);
	} while (start && cgroup != root);
	commit_backwards(m, start);
}
