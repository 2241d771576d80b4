/* SPDX-License-Identifier: GPL-2.0-only */
/* Pieces of a string, for parsers that may neither allocate nor write to their input. */
#ifndef TLBWALK_COMMON_TEXT_H
#define TLBWALK_COMMON_TEXT_H

#include "env.h"

#define TLBWALK_QUOTE_SIZE	48

struct tlbwalk_text {
	/* NULL once the last field has been cut off */
	const char *start;
	size_t length;
};

static inline char tlbwalk_lower(char c)
{
	return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

/* All of @string but the white space around it */
struct tlbwalk_text tlbwalk_text(const char *string);
/* Cuts the first field off @rest and trims it. False if there is none left. */
bool tlbwalk_text_cut(struct tlbwalk_text *rest, char separator, struct tlbwalk_text *field);
/* In any letter case */
bool tlbwalk_text_is(struct tlbwalk_text text, const char *word);
/* In @base, 10 or 16, or in hex after 0x */
bool tlbwalk_text_number(struct tlbwalk_text text, unsigned int base, u64 *value);
/* For a message: short, printable and in quotes. Returns @quote. */
const char *tlbwalk_text_quote(struct tlbwalk_text text, char quote[TLBWALK_QUOTE_SIZE]);

#endif
