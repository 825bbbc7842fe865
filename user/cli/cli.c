// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/cli.h"
#include "lib/base/escape.h"

#define LINE_WIDTH 80

const struct command *cli_command;

static void __printf(1, 0) warn_args(const char *fmt, va_list args)
{
	struct tv_error message;

	vsnprintf(message.text, sizeof(message.text), fmt, args);
	fflush(stdout);
	fprintf(stderr, "tracevet: %s\n", tv_escaped(message.text));
}

void cli_warn(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	warn_args(fmt, args);
	va_end(args);
}

int cli_fail(const struct tv_error *err)
{
	cli_warn("%s", err->text);
	return EXIT_CANNOT_TELL;
}

int cli_usage_error(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	warn_args(fmt, args);
	va_end(args);
	fprintf(stderr, "See 'tracevet %s%s--help'.\n", cli_command ? cli_command->name : "",
		cli_command ? " " : "");
	return EXIT_CANNOT_TELL;
}

int cli_option(int argc, char **argv, const struct option *options)
{
	const int opt = getopt_long(argc, argv, cli_command->stops_at_operand ? "+:h" : ":h",
				    options, NULL);
	const char *arg = argv[optind - 1];

	if (opt == 'h' || (opt == '?' && !strcmp(arg, "--help"))) {
		fputs(cli_command->help, stdout);
		exit(EXIT_FINE);
	}
	if (opt == ':')
		exit(cli_usage_error("%s needs a value", arg));
	if (opt == '?' && optopt && strncmp(arg, "--", 2) != 0)
		exit(cli_usage_error("unknown option -%c", optopt));
	if (opt == '?')
		exit(cli_usage_error("unknown option %s", arg));
	return opt;
}

const char *cli_colour(FILE *out, enum colour colour)
{
	static const char sequences[][8] = {
		[COLOUR_NONE] = "\033[0m",  [COLOUR_BOLD] = "\033[1m", [COLOUR_GOOD] = "\033[32m",
		[COLOUR_WARN] = "\033[33m", [COLOUR_BAD] = "\033[31m",
	};
	static const FILE *asked;
	static bool wanted;

	if (out != asked) {
		const char *no_colour = getenv("NO_COLOR");

		asked = out;
		wanted = !(no_colour && *no_colour) && isatty(fileno(out));
	}
	return wanted ? sequences[colour] : "";
}

void cli_wrap(FILE *out, unsigned int indent, const char *text)
{
	size_t column = indent;

	while (*text) {
		const size_t len = strcspn(text, " ");

		if (column > indent && column + 1 + len > LINE_WIDTH) {
			fprintf(out, "\n%*s", (int)indent, "");
			column = indent;
		} else if (column > indent) {
			putc_unlocked(' ', out);
			column++;
		}
		fwrite_unlocked(text, 1, len, out);
		column += len;
		text += len + strspn(text + len, " ");
	}
	putc('\n', out);
}

void cli_print_sysctl(FILE *out, int indent, const char *command)
{
	if (*command)
		fprintf(out,
			"%*sIf perf cannot map that much for an ordinary user, first run:\n%*s%s\n",
			indent, "", indent + 3, "", command);
}
