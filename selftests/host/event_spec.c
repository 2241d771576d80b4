// SPDX-License-Identifier: GPL-2.0-only
/* The events= syntax. */
#include "host/lib/spec_properties.h"
#include "kmod/common/spec.h"
#include "kselftest_harness.h"

static struct tlbwalk_spec specs[TLBWALK_MAX_EVENTS];
static char error[TLBWALK_ERROR_SIZE];

TEST(the_documented_example)
{
	struct perf_event_attr attr;

	ASSERT_EQ(2, tlbwalk_spec_parse("instructions:4:0x8:u,faults:1:2", specs, error));
	tlbwalk_spec_to_attr(&specs[0], &attr);
	EXPECT_STREQ("instructions", specs[0].name);
	EXPECT_TRUE(attr.type == 4 && attr.config == 8 &&
		    attr.exclude_kernel && !attr.exclude_user);
	EXPECT_TRUE(tlbwalk_spec_must_move(&specs[0]));
	tlbwalk_spec_to_attr(&specs[1], &attr);
	EXPECT_TRUE(attr.type == 1 && attr.config == 2 &&
		    !attr.exclude_kernel && !attr.exclude_user);
	EXPECT_FALSE(tlbwalk_spec_must_move(&specs[1]));
}

TEST(only_events_that_cannot_be_zero_must_move)
{
	char text[200];

	snprintf(text, sizeof(text), "%s,%s,%s", "cycles:0:0,load_walks:4:1,fetch_tlb_misses:3:1",
		 "data_walks:1:2,load_walks_1g:4:1,all_nested_walk_cycles:4:1",
		 "my_walks:4:1,load:4:1");
	ASSERT_EQ(8, tlbwalk_spec_parse(text, specs, error));
	for (int i = 0; i < 8; i++)
		EXPECT_EQ(i < 3, tlbwalk_spec_must_move(&specs[i]));
}

TEST(mistakes_are_named)
{
	static const char *const cases[][2] = {
		{ "\n", "no event" },
		{ "cycles", "NAME:TYPE:CONFIG" },
		{ "a:4", "NAME:TYPE:CONFIG" },
		{ ":4:1", "name is empty" },
		{ "1st:4:1", "a letter, then" },
		{ "dtlb-misses:4:1", "a letter, then" },
		{ "caf\xc3\xa9:4:1", "'caf??:4:1'" },
		{ "a123456789b123456789c123456789d123456789:4:1", "longer than 39" },
		{ "PID:1:2", "another column" },
		{ "walk_pct:1:2", "another column" },
		{ "a:1:2,A:1:3", "same name" },
		{ "a:raw:1", "TYPE" },
		{ "a:-1:1", "TYPE" },
		{ "a:0x100000004:1", "TYPE" },
		{ "a:4:", "CONFIG" },
		{ "a:4:0x", "CONFIG" },
		{ "a:4:e08", "CONFIG" },
		{ "a:4:1 2", "CONFIG" },
		{ "a:4:18446744073709551616", "CONFIG" },
		{ "a:4:0x10000000000000000", "CONFIG" },
		{ "a:4:1:", ":u or :k" },
		{ "a:4:1:uk", ":u or :k" },
		{ "a:4:1:u:k", ":u or :k" },
		{ "a:2:300", "tracepoints" },
		{ "a:5:0", "breakpoints" },
		{ "a:1:9", "dummy" },
		{ "a:1:10", "bpf-output" },
#ifdef __x86_64__
		{ "slots:4:0x400", "topdown" },
		{ "retiring:8:0x8000", "topdown" },
#endif
		{ "a:1:2,b:1:2,c:1:2,d:1:2,e:1:2,f:1:2,g:1:2,h:1:2,i:1:2", "eight" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(-EINVAL, tlbwalk_spec_parse(cases[i][0], specs, error));
		EXPECT_TRUE(strstr(error, cases[i][1]) && !spec_broken_property(cases[i][0]))
			TH_LOG("%s: %s", cases[i][0], error);
	}
}

#define ONE_OF(...) ({ \
	static const char *const choices[] = { __VA_ARGS__ }; \
	choices[random() % ARRAY_SIZE(choices)]; \
})

static void write_number(FILE *text, u64 number)
{
	static const char *const spellings[] = { "%llu", "0%llu", "0x%llx", "0X%llX", "0x%018llx" };

#pragma GCC diagnostic ignored "-Wformat-nonliteral"
	fprintf(text, spellings[random() % ARRAY_SIZE(spellings)], number);
}

/* Writes random events as someone might type them, and returns how many. */
static int write_events(FILE *text, struct tlbwalk_spec *events)
{
	int nr = 1 + random() % TLBWALK_MAX_EVENTS;

	for (int i = 0; i < nr; i++) {
		struct tlbwalk_spec *event = &events[i];

		event->type = random() % 2 ? PERF_TYPE_RAW : PERF_TYPE_MAX + random() % 1000;
		event->config = ((u64)random() << 33 | random()) >> random() % 64 | 1;
		event->flags = random() % 3;
		snprintf(event->name, sizeof(event->name), "%c%.*s", 'a' + i, (int)(random() % 39),
			 "_a1b2c3d4e5f6g7h8i9j0_klmnopqrstuvwxyz");
		fputs(i ? ONE_OF(",", ", ", " ,\n") : ONE_OF("", " "), text);
		for (const char *c = event->name; *c; c++)
			fputc(random() % 2 ? *c : toupper(*c), text);
		fputc(':', text);
		write_number(text, event->type);
		fputc(':', text);
		write_number(text, event->config);
		if (event->flags)
			fputs(event->flags == 1 ? ONE_OF(":u", ":U") : ONE_OF(":k", ":K"), text);
	}
	fputs(ONE_OF("", "\n", "\r\n", ","), text);
	return nr;
}

TEST(any_spelling_gives_the_same_events_and_any_damage_is_safe)
{
	srandom(1);
	for (int round = 0; round < 20000; round++) {
		struct tlbwalk_spec events[TLBWALK_MAX_EVENTS] = {};
		size_t length;
		char *text;
		FILE *stream = open_memstream(&text, &length);
		int nr = write_events(stream, events);

		fclose(stream);
		ASSERT_TRUE(tlbwalk_spec_parse(text, specs, error) == nr &&
			    !memcmp(specs, events, nr * sizeof(*specs)))
			TH_LOG("%s", text);
		text[random() % length] = (char)(random() % 2 ? random() :
						 *ONE_OF(":", ",", "f", "9"));
		ASSERT_EQ(NULL, spec_broken_property(text))
			TH_LOG("%s: %s", text, spec_broken_property(text));
		free(text);
	}
}

TEST_HARNESS_MAIN
