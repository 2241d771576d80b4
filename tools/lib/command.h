/* SPDX-License-Identifier: GPL-2.0-only */
/* A subcommand, and the reading of its options. */
#ifndef TLBWALK_LIB_COMMAND_H
#define TLBWALK_LIB_COMMAND_H

#include <getopt.h>

#include "lib/util.h"

struct command {
	const char *name;
	/* One line for the list of commands */
	const char *summary;
	/*
	 * "Usage:", "Options:" and "Examples:". Bash completion reads the lines
	 * that begin like "  -p, --pid PID" or "      --json".
	 */
	const char *help;
	/* Whether the first operand ends the options, as a program to run does */
	bool runs_program;
	/* argv[0] is the name. Returns the exit status. */
	int (*main)(int argc, char **argv);
};

/* Adds a static struct command to the tool. */
#define REGISTER_COMMAND(variable)						\
	static const struct command *const variable##_entry			\
	__attribute__((__used__, __section__("tlbwalk_commands"))) = &(variable)

/* The linker marks the ends of that section. */
extern const struct command *const commands_start[] __asm__("__start_tlbwalk_commands")
	__attribute__((__weak__));
extern const struct command *const commands_end[] __asm__("__stop_tlbwalk_commands")
	__attribute__((__weak__));
extern const struct command *current_command;

/* Values for options without a letter start at OPTION_OWN. */
enum { OPTION_JSON = 256, OPTION_CSV, OPTION_OWN };

#define JSON_OPTION	{ "json", no_argument, NULL, OPTION_JSON }
#define CSV_OPTION	{ "csv", no_argument, NULL, OPTION_CSV }

/*
 * As getopt_long(), and a value that is a letter is also the short option. It
 * deals with -h, --help, mistakes, JSON_OPTION and CSV_OPTION itself.
 */
int next_option(int argc, char **argv, const struct option *options);
/* After the last option: refuses what is left. */
void expect_no_operands(int argc, char **argv);

#endif
