/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the commands share: their table's row, exit statuses, options and messages. */
#ifndef TV_CLI_CLI_H
#define TV_CLI_CLI_H

#include <getopt.h>
#include <stdio.h>

#include "lib/base/error.h"

enum exit_status {
	EXIT_FINE = 0,
	EXIT_FINDING = 1,
	EXIT_CANNOT_TELL = 2,
};

struct command {
	const char *name;
	const char *summary; /* one line, in lower case */
	/*
	 * "Usage: ...", a paragraph, then "Options:" and "Examples:" with their lines indented by
	 * two. The man page and the shell completion are made from it.
	 */
	const char *help;
	bool stops_at_operand; /* options end at the first operand, which starts another command */
	int (*run)(int argc, char **argv);
};

/* The command that is running, or NULL. */
extern const struct command *cli_command;

/* getopt_long() for the running command. It handles --help and bad options itself, and exits. */
int cli_option(int argc, char **argv, const struct option *options);

/* Prints "tracevet: ..." to stderr, escaped as text. */
void cli_warn(const char *fmt, ...) __printf(1, 2);

/* These also return EXIT_CANNOT_TELL; the second points to the help. */
int cli_fail(const struct tv_error *err);
int cli_usage_error(const char *fmt, ...) __printf(1, 2);

enum colour {
	COLOUR_NONE,
	COLOUR_BOLD,
	COLOUR_GOOD,
	COLOUR_WARN,
	COLOUR_BAD,
};

/* The sequence that starts @colour (COLOUR_NONE ends it), or "" off a terminal or under NO_COLOR. */
const char *cli_colour(FILE *out, enum colour colour);

/* Prints @text in lines of at most 80 columns, given that the cursor stands at column @indent. */
void cli_wrap(FILE *out, unsigned int indent, const char *text);

/* Gives the @command that lets perf map larger buffers, on a line of its own. It may be empty. */
void cli_print_sysctl(FILE *out, int indent, const char *command);

#endif
