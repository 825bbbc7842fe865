// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <dirent.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/counters_view.h"
#include "cli/cpu_view.h"
#include "lib/base/escape.h"
#include "lib/counters/feed.h"
#include "lib/doctor/diagnosis.h"

#define INDENT 2

struct summary {
	struct tv_cpus cpus;
	struct dirent **pmus; /* those that trace */
	int nr_pmus;
	struct tv_counters counters;
	const char *no_cpus, *no_counters; /* why not, or NULL */
};

static int is_tracing_pmu(const struct dirent *entry)
{
	return tv_tracer_of(entry->d_name) != TV_NR_TRACERS;
}

static void heading(const char *text)
{
	printf("%s%s%s\n", cli_colour(stdout, COLOUR_BOLD), text, cli_colour(stdout, COLOUR_NONE));
}

static void paragraph(const char *text)
{
	cli_wrap(stdout, printf("%*s", INDENT, ""), tv_escaped(text));
}

static void print_text(const struct summary *s)
{
	heading("CPUs");
	if (s->no_cpus)
		paragraph(s->no_cpus);
	else
		cpu_types_print(stdout, &s->cpus, INDENT);

	heading("\nTracing");
	for (int i = 0; i < s->nr_pmus; i++) {
		printf("%*s%s, as the PMU %s\n", INDENT, "",
		       tv_tracer_title(tv_tracer_of(s->pmus[i]->d_name)),
		       tv_escaped(s->pmus[i]->d_name));
	}
	paragraph(s->nr_pmus > 0 ?
			  "'tracevet doctor' tries it as this user." :
			  "No PT, SPE or CoreSight PMU is present. 'tracevet doctor' says why.");

	putchar('\n');
	if (s->no_counters) {
		heading("Loss is not known");
		paragraph(s->no_counters);
	} else {
		counters_print_heading(stdout, &s->counters);
		counters_print(stdout, &s->counters, TV_OPENS_ALL);
	}
}

static void print_json(const struct summary *s)
{
	struct tv_json json = { .out = stdout };

	tv_json_object(&json, NULL);
	if (s->no_cpus)
		tv_json_string(&json, "no_core_types", s->no_cpus);
	else
		cpu_types_json(&json, &s->cpus);
	tv_json_array(&json, "tracing_pmus");
	for (int i = 0; i < s->nr_pmus; i++)
		tv_json_string(&json, NULL, s->pmus[i]->d_name);
	tv_json_array_end(&json);
	if (s->no_counters) {
		tv_json_string(&json, "no_counters", s->no_counters);
	} else {
		counters_json_heading(&json, &s->counters);
		counters_json(&json, &s->counters);
	}
	tv_json_object_end(&json);
}

static int run_summary(int argc, char **argv)
{
	static const struct option options[] = { { "json", no_argument, NULL, 'j' }, {} };
	struct tv_error cpus_err, counters_err;
	struct summary s = { 0 };
	bool json = false;

	while (cli_option(argc, argv, options) != -1)
		json = true;
	if (optind < argc)
		return cli_usage_error("unexpected argument '%s'; options go after the command",
				       argv[optind]);

	if (tv_cpus_live(&s.cpus, &cpus_err))
		s.no_cpus = cpus_err.text;
	s.nr_pmus = scandir(TV_PMU_DIR, &s.pmus, is_tracing_pmu, alphasort);
	if (tv_feed_read_once(TV_FEED_MODULE | TV_FEED_DAEMON, &s.counters, &counters_err))
		s.no_counters = counters_err.text;
	if (json)
		print_json(&s);
	else
		print_text(&s);

	tv_counters_free(&s.counters);
	for (int i = 0; i < s.nr_pmus; i++)
		free(s.pmus[i]);
	free(s.pmus);
	tv_cpus_free(&s.cpus);
	return s.no_cpus && s.no_counters ? EXIT_CANNOT_TELL : EXIT_FINE;
}

const struct command cmd_summary = {
	.name = "summary",
	.summary = "show the CPUs, what can trace and what was lost, on one screen",
	.help = "Usage: tracevet [summary] [--json]\n"
		"\n"
		"Shows this host's core types, its tracing PMUs and its loss counters. It opens\n"
		"no event, and loss is no finding here: see 'doctor' and 'errors --check'.\n"
		"\n"
		"Options:\n"
		"  --json  one JSON object\n"
		"\n"
		"Examples:\n"
		"  tracevet\n"
		"  tracevet --json\n",
	.run = run_summary,
};
