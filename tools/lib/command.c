// SPDX-License-Identifier: GPL-2.0-only
#include "lib/command.h"

#include "lib/output.h"

#define MAX_OPTIONS	48

const struct command *current_command;

static void choose_format(enum output_format format)
{
	if (output_format != OUTPUT_TEXT && output_format != format)
		die_usage("choose one of --json and --csv");
	output_format = format;
}

static int call_getopt(int argc, char **argv, const struct option *options)
{
	struct option all[MAX_OPTIONS + 2] = { { "help", no_argument, NULL, 'h' } };
	char letters[3 * MAX_OPTIONS + sizeof("+:h")];
	char *end = stpcpy(letters, current_command->runs_program ? "+:h" : ":h");

	for (int i = 0; i < MAX_OPTIONS && options[i].name; i++) {
		all[i + 1] = options[i];
		if (options[i].val >= OPTION_JSON || !isalnum(options[i].val))
			continue;
		*end++ = (char)options[i].val;
		/* no_argument is 0, required_argument 1 and optional_argument 2. */
		end = stpcpy(end, &"::"[2 - options[i].has_arg]);
	}
	return getopt_long(argc, argv, letters, all, NULL);
}

static void __noreturn refuse_option(const char *word)
{
	if (optopt && !strncmp(word, "--", 2) && strchr(word, '='))
		die_usage("'%s': this option takes no value", word);
	if (optopt)
		die_usage("unknown option '-%c'", optopt);
	die_usage("unknown option '%s'", word);
}

int next_option(int argc, char **argv, const struct option *options)
{
	for (;;) {
		int first = optind, option = call_getopt(argc, argv, options);

		switch (option) {
		case 'h':
			fputs(current_command->help, stdout);
			output_flush();
			exit(EXIT_SUCCESS);
		case ':':
			die_usage("'%s' needs a value", argv[optind - 1]);
		case '?':
			/* Within a run of letters, getopt has not moved on yet. */
			refuse_option(argv[optind - (optind > first)]);
		case OPTION_JSON:
			choose_format(OUTPUT_JSON);
			break;
		case OPTION_CSV:
			choose_format(OUTPUT_CSV);
			break;
		default:
			return option;
		}
	}
}

void expect_no_operands(int argc, char **argv)
{
	if (optind < argc)
		die_usage("unexpected argument '%s'", argv[optind]);
}
