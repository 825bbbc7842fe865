// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <unistd.h>

#include <tracevet/number.h>

#include "cli/commands.h"
#include "cli/scan/view.h"
#include "cli/sigbus.h"
#include "cli/terms.h"
#include "lib/base/clock.h"
#include "lib/base/escape.h"
#include "lib/scan/folder.h"

#define JSON_FINDINGS 10000

#define PROGRESS_DELAY_MS 500
#define PROGRESS_PERIOD_MS 100

struct request {
	struct tv_scan_options options;
	struct tv_judgement judgement;
	bool json, report, verbose, several;
	s64 progress_due; /* in ms */
	bool progress_shown;

	bool has_failed; /* to read a file, or to report on it */
	u64 nr_verdicts[TV_NR_VERDICTS], nr_tolerated, nr_refused;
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

static void refuse(struct request *request, const char *path, const struct tv_error *err)
{
	if (request->json)
		scan_json_refusal(&(struct tv_json){ .out = stdout }, path, err);
	else if (request->several)
		printf("%s: refused\n", tv_escaped(path));
	request->nr_refused++;
	request->has_failed = cli_fail(err);
}

static void show(const struct request *request, const char *path, const struct tv_scan *scan)
{
	const struct tv_tolerance *tolerance = &request->judgement.tolerance;

	if (request->json) {
		scan_json(&(struct tv_json){ .out = stdout }, path, scan, tolerance);
	} else if (request->several && !request->verbose) {
		scan_print_line(stdout, path, scan, tolerance);
	} else {
		scan_print(path, scan, tolerance);
		if (request->several)
			putchar('\n');
	}
	fflush(stdout);
}

static void scan_one(struct request *request, const char *path)
{
	struct tv_error err;
	struct tv_scan scan;
	int ret;

	request->progress_due = tv_clock_ms() + PROGRESS_DELAY_MS;
	request->progress_shown = false;
	ret = tv_scan_path(&scan, path, &request->options, &err);
	if (request->progress_shown)
		fputs("\r\033[K", stderr);
	if (ret) {
		refuse(request, path, &err);
		return;
	}
	show(request, path, &scan);
	request->nr_verdicts[scan.verdict]++;
	if (tv_judge_causes(&request->judgement, &scan.causes, path) && scan.verdict != TV_CLEAN)
		request->nr_tolerated++;
	if (request->report && tv_causes_report(&scan.causes, &err))
		request->has_failed = cli_fail(&err);
	tv_scan_free(&scan);
}

static void visit(void *request, const char *path, const struct tv_error *err)
{
	if (err)
		refuse(request, path, err);
	else
		scan_one(request, path);
}

static void print_tally(const struct request *request, u64 nr_passed_over)
{
	u64 total = request->nr_refused;

	for (enum tv_verdict verdict = 0; verdict < TV_NR_VERDICTS; verdict++)
		total += request->nr_verdicts[verdict];
	printf("%llu recording%s: %llu clean", total, plural(total),
	       request->nr_verdicts[TV_CLEAN]);
	for (enum tv_verdict verdict = TV_CLEAN + 1; verdict < TV_NR_VERDICTS; verdict++) {
		if (request->nr_verdicts[verdict])
			printf(", %llu %s", request->nr_verdicts[verdict],
			       tv_verdict_name(verdict));
		if (verdict == TV_LOSSY && request->nr_tolerated)
			printf(" (%llu tolerated)", request->nr_tolerated);
	}
	if (request->nr_refused)
		printf(", %llu refused", request->nr_refused);
	if (nr_passed_over)
		printf("; passed over %llu other file%s", nr_passed_over, plural(nr_passed_over));
	putchar('\n');
}

static u64 number_option(const char *name, u64 min, u64 max)
{
	u64 value;

	if (!tv_parse_u64(optarg, &value) || value < min || value > max)
		exit(cli_usage_error("%s takes a number from %llu to %llu, not '%s'", name, min,
				     max, optarg));
	return value;
}

static enum tv_isa isa_option(void)
{
	for (enum tv_isa isa = 0; isa < TV_NR_ISAS; isa++) {
		if (strcasecmp(optarg, tv_isa_name(isa)) != 0)
			continue;
		if (!tv_isa_runs_here(isa))
			exit(cli_usage_error("this CPU cannot run the %s code", optarg));
		return isa;
	}
	exit(cli_usage_error("--isa takes scalar, portable, avx2 or avx512, not '%s'", optarg));
}

static void parse_options(struct request *request, int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "report", no_argument, NULL, 'r' },
		TOLERANCE_OPTIONS,
		{ "verbose", no_argument, NULL, 'v' },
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
		else if (opt == 'v')
			request->verbose = true;
		else if (opt == 'f')
			findings = number_option("--findings", 0, TV_MAX_FINDINGS);
		else if (opt == 't')
			request->options.nr_threads = number_option("--threads", 1, TV_MAX_THREADS);
		else if (opt == 'i')
			request->options.isa = isa_option();
		else
			set_terms(&request->judgement, opt);
	}
	if (findings >= 0 || request->json)
		request->options.max_findings = findings < 0 ? JSON_FINDINGS : findings;
}

static int run(int argc, char **argv)
{
	struct request request = { .options = tv_scan_defaults() };
	struct tv_folder_walk walk = { .visit = visit, .context = &request };

	request.options.map = cli_file_map();
	request.options.context = &request;
	request.options.progress = isatty(STDERR_FILENO) ? show_progress : NULL;
	parse_options(&request, argc, argv);
	if (optind == argc)
		return cli_usage_error("name a recording, or - for standard input");
	request.several = argc - optind > 1 || tv_is_folder(argv[optind]);
	for (int i = optind; i < argc; i++) {
		if (tv_is_folder(argv[i]))
			tv_walk_folder(&walk, argv[i]);
		else
			scan_one(&request, argv[i]);
	}
	if (request.several && !request.json)
		print_tally(&request, walk.nr_passed_over);
	return request.has_failed ? TV_CANNOT_TELL : tv_judgement_outcome(&request.judgement);
}

const struct command cmd_scan = {
	.name = "scan",
	.summary = "tell whether recordings are whole",
	.help = "Usage: tracevet scan [OPTION]... FILE...\n"
		"\n"
		"Calls each recording clean, empty, lossy or damaged, and says how much was lost,\n"
		"what to change and what was not checked. FILE is a perf.data, raw Intel PT, a\n"
		"folder of recordings, or - for stdin. Exits 1 unless all are clean or their loss\n"
		"is tolerated, and 2 if one cannot be read or is no trace.\n"
		"\n"
		"Options:\n"
		"  --max-loss P%  tolerate loss that is known to be at most P percent\n"
		"  --ignore NAME  tolerate one kind of loss, such as throttle; may be repeated\n"
		"  --verbose      print the whole report for each of several recordings\n"
		"  --json         print one JSON object for each recording\n"
		"  --report       add overflows and decode errors to the module's counters\n"
		"  --findings N   locate up to N overflows and errors (10; with --json, 10000)\n"
		"  --threads N    scan on N threads (one for each CPU, up to 8)\n"
		"  --isa NAME     use scalar, portable, avx2 or avx512 code (the fastest here)\n"
		"\n"
		"Examples:\n"
		"  tracevet scan perf.data\n"
		"  tracevet scan --max-loss 0.5% --ignore throttle results/\n"
		"  perf record -e intel_pt//u -o - ./job | tracevet scan -\n"
		"  tracevet scan --json results/ | jq -r 'select(.passed | not).file'\n",
	.run = run,
};
