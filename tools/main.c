// SPDX-License-Identifier: GPL-2.0-only
#include <locale.h>
#include <unistd.h>

#include "lib/command.h"
#include "lib/output.h"

static const struct command *find_command(const char *name)
{
	for (const struct command *const *at = commands_start; at < commands_end; at++)
		if (!strcmp((*at)->name, name))
			return *at;
	die_usage("unknown %s '%s'", name[0] == '-' ? "option" : "command", name);
}

static const struct command *next_by_name(const char *after)
{
	const struct command *next = NULL;

	for (const struct command *const *at = commands_start; at < commands_end; at++)
		if (strcmp((*at)->name, after) > 0 &&
		    (!next || strcmp((*at)->name, next->name) < 0))
			next = *at;
	return next;
}

static int print_help(void)
{
	puts("Usage: tlbwalk [COMMAND] [OPTION]...\n"
	     "Show which processes and cgroups pay for TLB misses and page walks.\n"
	     "With no command: top on a terminal, otherwise ps.\n\n"
	     "Commands:");
	for (const struct command *at = next_by_name(""); at; at = next_by_name(at->name))
		printf("  %-10s %s\n", at->name, at->summary);
	puts("\nOptions:\n"
	     "  -h, --help     show this help; after a command, show its own\n"
	     "  -V, --version  show the version\n\n"
	     "Examples:\n"
	     "  tlbwalk                  watch the machine\n"
	     "  tlbwalk cgroups -l 10    the ten cgroups that walk most\n"
	     "  tlbwalk stat -- ./app    measure one program, without the module\n"
	     "  tlbwalk doctor           find out why it does not work here");
	return EXIT_SUCCESS;
}

static bool is_either(const char *word, const char *one, const char *other)
{
	return !strcmp(word, one) || !strcmp(word, other);
}

static int run(int argc, char **argv)
{
	const char *word = argc > 1 ? argv[1] : "-";

	if (is_either(word, "-V", "--version")) {
		puts("tlbwalk " TLBWALK_VERSION);
		return EXIT_SUCCESS;
	}
	if (!strcmp(word, "help") && argc > 2) {
		fputs(find_command(argv[2])->help, stdout);
		return EXIT_SUCCESS;
	}
	if (is_either(word, "-h", "--help") || !strcmp(word, "help"))
		return print_help();
	if (word[0] == '-') {
		current_command = find_command(isatty(STDOUT_FILENO) ? "top" : "ps");
		return current_command->main(argc, argv);
	}
	current_command = find_command(word);
	return current_command->main(argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
	int status;

	/* Only the character set: numbers are written and read the same everywhere. */
	setlocale(LC_CTYPE, "");
	status = run(argc, argv);
	output_flush();
	return status;
}
