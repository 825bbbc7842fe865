// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <sched.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include <tracevet/number.h>

#include "cli/commands.h"
#include "cli/scan/view.h"
#include "lib/base/clock.h"
#include "lib/counters/module.h"
#include "lib/pt/pool.h"

#define DEFAULT_MAX_THREADS 8 /* by then, memory is the limit */
#define TEXT_FINDINGS 10
#define JSON_FINDINGS 10000
#define MAX_FINDINGS 1000000

#define PROGRESS_DELAY_MS 500
#define PROGRESS_PERIOD_MS 100

struct request {
	struct tv_scan_options options;
	bool json, report;
	s64 progress_due; /* in ms */
	bool progress_shown;
};

static void show_progress(void *context, u64 done, u64 size)
{
	struct request *request = context;

	if (tv_clock_ms() < request->progress_due)
		return;
	request->progress_due = tv_clock_ms() + PROGRESS_PERIOD_MS;
	request->progress_shown = true;
	if (size)
		fprintf(stderr, "\rscanned %llu of %llu MiB (%llu%%)", done >> 20, size >> 20,
			done * 100 / size);
	else
		fprintf(stderr, "\rscanned %llu MiB", done >> 20);
}

static int report(const struct tv_pt_counts *pt, struct tv_error *err)
{
	const struct {
		enum tv_domain domain;
		u64 code, count;
	} counts[] = {
		{ TV_DOMAIN_PT, TV_PT_OVF, pt->packets[TV_PT(OVF)] },
		{ TV_DOMAIN_IPT, TV_PT_BAD_OPC, pt->bad_opc },
		{ TV_DOMAIN_IPT, TV_PT_BAD_PACKET, pt->bad_packet },
	};

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		if (counts[i].count &&
		    tv_module_report(counts[i].domain, counts[i].code, counts[i].count, NULL, err))
			return -1;
	}
	return 0;
}

static int scan_one(struct request *request, const char *path)
{
	struct tv_error err;
	struct tv_scan scan;
	int status;

	request->progress_due = tv_clock_ms() + PROGRESS_DELAY_MS;
	request->progress_shown = false;
	status = tv_scan_path(&scan, path, &request->options, &err);
	if (request->progress_shown)
		fputs("\r\033[K", stderr);
	if (status)
		return cli_fail(&err);

	if (request->json)
		scan_json(path, &scan);
	else
		scan_print(path, &scan);
	fflush(stdout);
	status = scan.verdict == TV_CLEAN ? EXIT_FINE : EXIT_FINDING;
	if (request->report && report(&scan.pt, &err))
		status = cli_fail(&err);
	tv_scan_free(&scan);
	return status;
}

static u64 number_option(const char *name, u64 min, u64 max)
{
	u64 value;

	if (!tv_parse_u64(optarg, &value) || value < min || value > max)
		exit(cli_usage_error("%s takes a number from %llu to %llu, not '%s'", name, min,
				     max, optarg));
	return value;
}

static enum tv_pt_isa isa_option(void)
{
	for (enum tv_pt_isa isa = 0; isa < TV_PT_NR_ISAS; isa++) {
		if (strcasecmp(optarg, tv_pt_isa_name(isa)) != 0)
			continue;
		if (isa != TV_PT_SCALAR && !tv_pt_kernel(isa))
			exit(cli_usage_error("this CPU cannot run the %s code", optarg));
		return isa;
	}
	exit(cli_usage_error("--isa takes scalar, portable, avx2 or avx512, not '%s'", optarg));
}

static unsigned int default_threads(void)
{
	cpu_set_t cpus;

	/* The call fails only where there are more CPUs than a cpu_set_t holds. */
	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		return DEFAULT_MAX_THREADS;
	return MIN(CPU_COUNT(&cpus), DEFAULT_MAX_THREADS);
}

static void parse_options(struct request *request, int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "report", no_argument, NULL, 'r' },
		{ "findings", required_argument, NULL, 'f' },
		{ "threads", required_argument, NULL, 't' },
		{ "isa", required_argument, NULL, 'i' },
		{},
	};
	s64 findings = -1;
	int opt;

	while ((opt = cli_option(argc, argv, options)) != -1) {
		if (opt == 'j')
			request->json = true;
		else if (opt == 'r')
			request->report = true;
		else if (opt == 'f')
			findings = number_option("--findings", 0, MAX_FINDINGS);
		else if (opt == 't')
			request->options.nr_threads =
				number_option("--threads", 1, TV_PT_MAX_THREADS);
		else
			request->options.isa = isa_option();
	}
	if (findings < 0)
		findings = request->json ? JSON_FINDINGS : TEXT_FINDINGS;
	request->options.max_findings = findings;
}

static int run(int argc, char **argv)
{
	struct request request = {
		.options.isa = tv_pt_best_isa(),
		.options.nr_threads = default_threads(),
		.options.context = &request,
		.options.progress = isatty(STDERR_FILENO) ? show_progress : NULL,
	};
	int worst = EXIT_FINE;

	parse_options(&request, argc, argv);
	if (optind == argc)
		return cli_usage_error("name a recording, or - for standard input");
	for (int i = optind; i < argc; i++) {
		int status;

		if (i > optind && !request.json)
			putchar('\n');
		status = scan_one(&request, argv[i]);
		worst = MAX(worst, status);
	}
	return worst;
}

const struct command cmd_scan = {
	.name = "scan",
	.summary = "tell whether recordings are whole",
	.help = "Usage: tracevet scan [OPTION]... FILE...\n"
		"\n"
		"Calls each recording clean, lossy or damaged, and shows where the loss lies.\n"
		"FILE is raw Intel PT, a perf.data, a --threads directory, or - for stdin.\n"
		"Exits 1 unless all are clean, and 2 if one cannot be read or is no trace.\n"
		"\n"
		"Options:\n"
		"  --json        print one JSON object for each FILE\n"
		"  --report      add overflows and decode errors to the module's counters\n"
		"  --findings N  locate up to N overflows and errors (10; with --json, 10000)\n"
		"  --threads N   scan on N threads (one for each CPU, up to 8)\n"
		"  --isa NAME    use scalar, portable, avx2 or avx512 code (the fastest here)\n"
		"\n"
		"Examples:\n"
		"  tracevet scan perf.data\n"
		"  perf record -e intel_pt//u -o - ./job | tracevet scan -\n"
		"  tracevet scan --json *.data | jq -r 'select(.verdict != \"clean\").file'\n",
	.run = run,
};
