// SPDX-License-Identifier: GPL-2.0-only
#include "lib/escape.h"

#include <langinfo.h>
#include <wchar.h>

#include "lib/util.h"

/* Returns the length of the character at @at, or 0 if that is not well-formed UTF-8. */
static size_t decode(const unsigned char *at, u32 *code)
{
	static const u32 smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	size_t length = *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : 2;

	if (*at < 0xc0 || *at > 0xf4)
		return 0;
	*code = *at & (0x7f >> length);
	for (size_t i = 1; i < length; i++) {
		if ((at[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (at[i] & 0x3f);
	}
	if (*code < smallest[length] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return length;
}

static bool is_hidden(u32 code)
{
	static const u32 ranges[][2] = {
		{ 0x80, 0x9f },		/* C1 controls */
		{ 0xad, 0xad },		/* soft hyphen */
		{ 0x61c, 0x61c },	/* Arabic letter mark */
		{ 0x200b, 0x200f },	/* zero-width characters, direction marks */
		{ 0x2028, 0x202e },	/* line separators, direction overrides */
		{ 0x2060, 0x206f },	/* invisible operators, direction isolates */
		{ 0xfeff, 0xfeff },	/* byte order mark */
		{ 0xfff9, 0xffff },	/* annotations, replacement, non-characters */
		{ 0xe0000, 0xe007f },	/* tags */
	};

	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++)
		if (code >= ranges[i][0] && code <= ranges[i][1])
			return true;
	return false;
}

static bool looks_escaped(const unsigned char *at)
{
	return at[0] == '\\' && at[1] >= '0' && at[1] <= '3' &&
	       at[2] >= '0' && at[2] <= '7' && at[3] >= '0' && at[3] <= '7';
}

static bool ascii_stays(const unsigned char *at, bool first, enum escape_style style)
{
	if (*at < ' ' || *at == 0x7f || looks_escaped(at))
		return false;
	if (style == ESCAPE_TERMINAL)
		return *at != ' ' || (!first && at[1]);
	/* In many locales a spreadsheet starts a new cell at a semicolon, quoted or not. */
	if (style == ESCAPE_CSV)
		return *at != ';' && !(first && strchr("=+-@ \"", *at));
	return true;
}

static bool wide_stays(u32 code, bool first, enum escape_style style)
{
	if (is_hidden(code))
		return false;
	if (style == ESCAPE_TERMINAL)
		return !strcmp(nl_langinfo(CODESET), "UTF-8") && wcwidth((wchar_t)code) >= 0;
	/* Full-width forms of = + - @ start formulas in East Asian locales. */
	return !(style == ESCAPE_CSV && first && code >= 0xff01 && code <= 0xff20);
}

static char *put_octal(char *out, unsigned char byte)
{
	*out++ = '\\';
	*out++ = (char)('0' + (byte >> 6));
	*out++ = (char)('0' + (byte >> 3 & 7));
	*out++ = (char)('0' + (byte & 7));
	return out;
}

size_t escape(char *out, const char *raw, enum escape_style style)
{
	const unsigned char *at = (const unsigned char *)raw;
	char *end = out;

	while (*at) {
		bool first = end == out;
		size_t length;
		u32 code;

		/* Letters and digits, most of any name, need no second look. */
		if ((*at >= 'a' && *at <= 'z') || (*at >= '0' && *at <= '9') ||
		    (*at < 0x80 && ascii_stays(at, first, style))) {
			*end++ = (char)*at++;
			continue;
		}
		length = decode(at, &code);
		if (length && wide_stays(code, first, style)) {
			end = mempcpy(end, at, length);
			at += length;
		} else {
			/* The rest of the character is now invalid, and follows. */
			end = put_octal(end, *at++);
		}
	}
	*end = '\0';
	return end - out;
}

char *escaped(const char *raw, enum escape_style style)
{
	char *text = xmalloc(ESCAPED_SIZE(strlen(raw)));

	return xreallocarray(text, escape(text, raw, style) + 1, 1);
}

char *unescape(const char *text)
{
	const unsigned char *at = (const unsigned char *)text;
	char *raw = xstrdup(text), *end = raw;

	while (*at) {
		if (looks_escaped(at) && strncmp((const char *)at, "\\000", 4)) {
			*end++ = (char)((at[1] & 7) << 6 | (at[2] & 7) << 3 | (at[3] & 7));
			at += 4;
		} else {
			*end++ = (char)*at++;
		}
	}
	*end = '\0';
	return raw;
}

char *shell_quote(const char *raw)
{
	bool bare = *raw, printable = true;
	const unsigned char *at;
	char *word, *end;

	for (at = (const unsigned char *)raw; *at; at++) {
		printable &= *at >= ' ' && *at < 0x7f;
		bare &= *at < 0x7f && (isalnum(*at) || strchr("_-+./:,@%", *at));
	}
	if (bare)
		return xstrdup(raw);

	word = xmalloc(ESCAPED_SIZE(strlen(raw)) + sizeof("$''"));
	end = stpcpy(word, printable ? "'" : "$'");
	for (at = (const unsigned char *)raw; *at; at++) {
		if (printable && *at == '\'')
			end = stpcpy(end, "'\\''");
		else if (!printable && (*at < ' ' || *at >= 0x7f || strchr("'\\!", *at)))
			end = put_octal(end, *at);
		else
			*end++ = (char)*at;
	}
	memcpy(end, "'", 2);
	return word;
}
