// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <math.h>

#include "lib/output.h"

static char closers[16];
static size_t depth;
static bool needs_comma;

static void put(const char *text)
{
	while (*text)
		putchar_unlocked(*text++);
}

static bool begin_value(const char *key)
{
	if (output_format != OUTPUT_JSON)
		return false;
	if (needs_comma)
		putchar_unlocked(',');
	needs_comma = true;
	if (key) {
		putchar_unlocked('"');
		fputs_unlocked(key, stdout);
		put("\":");
	}
	return true;
}

static void open_level(const char *key, const char brackets[2])
{
	if (!begin_value(key))
		return;
	assert(depth < sizeof(closers));
	putchar_unlocked(brackets[0]);
	closers[depth++] = brackets[1];
	needs_comma = false;
}

void json_object(const char *key)
{
	open_level(key, "{}");
}

void json_array(const char *key)
{
	open_level(key, "[]");
}

void json_end(void)
{
	if (!depth)
		return;
	putchar_unlocked(closers[--depth]);
	needs_comma = depth;
	if (!depth) {
		putchar_unlocked('\n');
		output_flush();
	}
}

bool json_is_open(void)
{
	return depth;
}

void json_null(const char *key)
{
	if (begin_value(key))
		put("null");
}

void json_bool(const char *key, bool value)
{
	if (begin_value(key))
		put(value ? "true" : "false");
}

void json_u64(const char *key, u64 value)
{
	char text[NUMBER_SIZE];

	if (!begin_value(key))
		return;
	format_u64(text, value);
	put(text);
}

void json_real(const char *key, double value)
{
	char text[NUMBER_SIZE];

	if (!isfinite(value)) {
		json_null(key);
	} else if (begin_value(key)) {
		format_precise(text, value);
		put(text);
	}
}

void json_string(const char *key, const char *raw)
{
	if (!raw) {
		json_null(key);
		return;
	}
	if (!begin_value(key))
		return;
	putchar_unlocked('"');
	for (const char *at = output_escape(raw, ESCAPE_UTF8); *at; at++) {
		size_t plain = strcspn(at, "\"\\");

		fwrite_unlocked(at, 1, plain, stdout);
		at += plain;
		if (!*at)
			break;
		putchar_unlocked('\\');
		putchar_unlocked(*at);
	}
	putchar_unlocked('"');
}
