/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * From arbitrary bytes to text. A byte that is invalid UTF-8, or part of a
 * control, invisible or bidirectional character, becomes \ooo in octal. So does
 * a backslash that would otherwise look like such an escape. Any other stays,
 * which keeps systemd's \x2d. unescape() undoes it, so no two names become one.
 */
#ifndef TLBWALK_LIB_ESCAPE_H
#define TLBWALK_LIB_ESCAPE_H

#include <stddef.h>

enum escape_style {
	/* For JSON and labels; the same in every locale */
	ESCAPE_UTF8,
	/* Also what the locale cannot show, and a space at either end */
	ESCAPE_TERMINAL,
	/* Also what would start a formula in a spreadsheet */
	ESCAPE_CSV,
};

#define ESCAPED_SIZE(length)	(4 * (length) + 1)

/* @out has ESCAPED_SIZE(strlen(@raw)) bytes. Returns the length of the text. */
size_t escape(char *out, const char *raw, enum escape_style style);
/* These three return memory to free(). */
char *escaped(const char *raw, enum escape_style style);
char *unescape(const char *text);
/* One word for a shell, in printable ASCII; quoted only if it must be */
char *shell_quote(const char *raw);

#endif
