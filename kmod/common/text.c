// SPDX-License-Identifier: GPL-2.0-only
#include "text.h"

/* The kernel's ctype knows Latin-1, and the C library's knows the locale. */
static bool is_blank(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

static struct tlbwalk_text trim(const char *start, size_t length)
{
	while (length && is_blank(start[length - 1]))
		length--;
	for (; length && is_blank(*start); length--)
		start++;
	return (struct tlbwalk_text){ start, length };
}

struct tlbwalk_text tlbwalk_text(const char *string)
{
	return trim(string, strlen(string));
}

bool tlbwalk_text_cut(struct tlbwalk_text *rest, char separator, struct tlbwalk_text *field)
{
	const char *end;

	if (!rest->start)
		return false;
	end = memchr(rest->start, separator, rest->length);
	*field = trim(rest->start, end ? (size_t)(end - rest->start) : rest->length);
	rest->length = end ? rest->length - (end + 1 - rest->start) : 0;
	rest->start = end ? end + 1 : NULL;
	return true;
}

bool tlbwalk_text_is(struct tlbwalk_text text, const char *word)
{
	size_t i;

	for (i = 0; i < text.length; i++)
		if (tlbwalk_lower(text.start[i]) != tlbwalk_lower(word[i]))
			return false;
	return !word[i];
}

static unsigned int digit_value(char c)
{
	if (c >= '0' && c <= '9')
		return c - '0';
	c = tlbwalk_lower(c);
	return c >= 'a' && c <= 'f' ? c - 'a' + 10 : 16;
}

bool tlbwalk_text_number(struct tlbwalk_text text, unsigned int base, u64 *value)
{
	size_t i = 0;

	if (text.length > 2 && text.start[0] == '0' && tlbwalk_lower(text.start[1]) == 'x') {
		base = 16;
		i = 2;
	}
	for (*value = 0; i < text.length; i++) {
		unsigned int digit = digit_value(text.start[i]);

		if (digit >= base || __builtin_mul_overflow(*value, (u64)base, value) ||
		    __builtin_add_overflow(*value, (u64)digit, value))
			return false;
	}
	return text.length;
}

const char *tlbwalk_text_quote(struct tlbwalk_text text, char quote[TLBWALK_QUOTE_SIZE])
{
	const size_t longest = TLBWALK_QUOTE_SIZE - sizeof("'...'");
	size_t i;

	quote[0] = '\'';
	for (i = 0; i < text.length && i < longest; i++) {
		quote[i + 1] = text.start[i];
		if (text.start[i] < ' ' || text.start[i] > '~')
			quote[i + 1] = '?';
	}
	snprintf(quote + i + 1, sizeof("...'"), "%s", i < text.length ? "...'" : "'");
	return quote;
}
