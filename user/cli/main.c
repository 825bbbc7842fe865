// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <tracevet/version.h>

#include "cli/commands.h"

static const struct command *const commands[] = {
	&cmd_summary, &cmd_cpu,	 &cmd_doctor,  &cmd_errors, &cmd_run,
	&cmd_scan,    &cmd_dump, &cmd_explain, &cmd_report,
};

static int print_help(void)
{
	puts("Usage: tracevet [COMMAND] [OPTION]...\n"
	     "\n"
	     "Tells which CPU each core is, whether it can trace, and whether traces lose\n"
	     "data. With no command, it shows the summary.\n"
	     "\n"
	     "Commands:");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		printf("  %-9s %s\n", commands[i]->name, commands[i]->summary);
	puts("\n"
	     "Options:\n"
	     "  --help     show this help, or after a command, its own\n"
	     "  --version  show the version\n"
	     "\n"
	     "Exit status:\n"
	     "  0  fine\n"
	     "  1  a finding: loss, damage, cannot trace, or an unknown id\n"
	     "  2  could not tell: usage, unreadable input, or no source of counters\n"
	     "\n"
	     "Examples:\n"
	     "  tracevet doctor\n"
	     "  tracevet run -- perf record -e intel_pt//u ./job\n"
	     "  tracevet scan perf.data");
	return EXIT_FINE;
}

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(commands[i]->name, name))
			return commands[i];
	}
	return NULL;
}

static int dispatch(int argc, char **argv)
{
	const char *word = argc > 1 ? argv[1] : "";
	const bool help = !strcmp(word, "help") || !strcmp(word, "--help") || !strcmp(word, "-h");

	if (!strcmp(word, "--version")) {
		puts("tracevet " TV_VERSION);
		return EXIT_FINE;
	}
	if (help && argc == 2)
		return print_help();
	if (help) {
		word = argv[2];
	} else if (argc < 2 || *word == '-') {
		word = "summary";
	} else {
		argc--;
		argv++;
	}

	cli_command = find_command(word);
	if (!cli_command)
		return cli_usage_error("unknown command '%s'", word);
	if (!help)
		return cli_command->run(argc, argv);
	fputs(cli_command->help, stdout);
	return EXIT_FINE;
}

int main(int argc, char **argv)
{
	const int status = dispatch(argc, argv);

	if (fflush(stdout) || ferror(stdout)) {
		cli_warn("cannot write the result: %m");
		return EXIT_CANNOT_TELL;
	}
	return status;
}
