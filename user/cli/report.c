// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <ctype.h>
#include <unistd.h>

#include <tracevet/report.h>

#include "cli/commands.h"
#include "lib/base/sysfs.h"
#include "lib/counters/module.h"

static int run_report(int argc, char **argv)
{
	static const struct option options[] = { { "program", required_argument, NULL, 'p' }, {} };
	const char *words[3] = { NULL }, *program = NULL, *problem;
	unsigned int nr_words = 0;
	struct tv_report report;
	struct tv_error err;

	/* getopt would take libipt's -13 for options, so it is shown the options alone. */
	while (optind < argc) {
		const char *arg = argv[optind];

		if (arg[0] == '-' && arg[1] && !isdigit((u8)arg[1])) {
			if (cli_option(argc, argv, options) == 'p')
				program = optarg;
		} else if (nr_words < ARRAY_SIZE(words)) {
			words[nr_words++] = argv[optind++];
		} else {
			return cli_usage_error("unexpected argument '%s'", arg);
		}
	}
	if (nr_words < 2)
		return cli_usage_error("report needs a domain and a code");
	problem = tv_report_set(&report, words[0], words[1], words[2]);
	if (problem)
		return cli_usage_error("cannot report '%s %s': %s", words[0], words[1], problem);

	if (!program) {
		/* The errors are the caller's, not this program's. */
		tv_sysfs_read(report.program, sizeof(report.program), "/proc/%d/comm", getppid());
		program = report.program;
	}
	if (tv_module_report(report.domain, report.code, report.count, program, &err))
		return cli_fail(&err);
	return EXIT_FINE;
}

const struct command cmd_report = {
	.name = "report",
	.summary = "add a program's errors to the module's counters",
	.help = "Usage: tracevet report [--program NAME] DOMAIN CODE [COUNT]\n"
		"\n"
		"Adds COUNT, or 1, to a counter in the domain pt, ipt, itrace or cuda. CODE is\n"
		"a name or a number; a number that no table knows is counted as 'other'. It\n"
		"needs the module, and root or the group tracevet.\n"
		"\n"
		"Options:\n"
		"  --program NAME  the program that had the errors (default: the caller)\n"
		"\n"
		"Examples:\n"
		"  tracevet report pt ovf 3\n"
		"  tracevet report ipt -13\n"
		"  tracevet report --program trainer cuda cudaErrorMemoryAllocation\n",
	.stops_at_operand = true,
	.run = run_report,
};
