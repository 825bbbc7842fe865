// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <time.h>

#include <tracevet/number.h>

#include "cli/commands.h"
#include "cli/counters_view.h"
#include "cli/terms.h"
#include "lib/base/clock.h"
#include "lib/counters/follower.h"
#include "lib/counters/prometheus.h"
#include "lib/counters/snapshot.h"
#include "lib/doctor/survey.h"

enum output {
	OUTPUT_TABLE,
	OUTPUT_JSON,
	OUTPUT_PROMETHEUS,
	OUTPUT_SNAPSHOT,
};

struct request {
	const char *from, *since;
	s64 interval_ns;
	u64 count; /* of intervals; 0 for no end */
	enum output output;
	bool check, has_terms, ringbufs;
	enum tv_view view;
	struct tv_judgement terms;
};

static unsigned int feed_flags(const struct request *req)
{
	const bool bounds_a_job =
		req->check || req->since || req->interval_ns || req->output == OUTPUT_SNAPSHOT;

	/* BPF starts from zero, so it has something to say only about an interval. */
	return TV_FEED_MODULE | TV_FEED_DAEMON | (req->ringbufs ? TV_FEED_RINGBUFS : 0) |
	       (req->interval_ns ? TV_FEED_BPF | TV_FEED_MAY_FORK : 0) | TV_FEED_BY(req->view) |
	       (bounds_a_job || req->view == TV_VIEW_RECORDER ? TV_FEED_FRESH : 0);
}

/* The CPUs are an extra here: the counters are worth having without them. */
static void print_prometheus(const struct request *req, const struct tv_counters *set)
{
	struct tv_error ignored;
	struct tv_cpus cpus;
	struct tv_pmus pmus;

	if (!(req->from ? tv_cpus_load(&cpus, req->from, &ignored) :
			  tv_cpus_live(&cpus, &ignored))) {
		tv_prometheus_write_cpus(stdout, &cpus);
		tv_cpus_free(&cpus);
	}
	tv_survey_recall(&pmus, req->from);
	tv_prometheus_write_pmus(stdout, &pmus);
	tv_prometheus_write(stdout, set);
}

static void print(const struct request *req, const struct tv_counters *set,
		  const struct tv_judgement *judgement)
{
	struct tv_json json = { .out = stdout };

	switch (req->output) {
	case OUTPUT_TABLE:
		counters_print_heading(stdout, set);
		counters_print(stdout, set, req->check ? TV_OPENS_NONE : TV_OPENS_ALL);
		break;
	case OUTPUT_JSON:
		tv_json_object(&json, NULL);
		counters_json_heading(&json, set);
		if (req->check)
			judgement_json(&json, judgement);
		counters_json(&json, set);
		tv_json_object_end(&json);
		break;
	case OUTPUT_PROMETHEUS:
		print_prometheus(req, set);
		break;
	case OUTPUT_SNAPSHOT:
		tv_snapshot_save(stdout, set, req->view);
		break;
	}
}

static int show(const struct request *req, const struct tv_counters *set)
{
	struct tv_judgement judgement = req->terms;
	enum tv_outcome outcome;

	tv_judge_counters(&judgement, set, 0);
	outcome = req->check ? tv_judgement_outcome(&judgement) : TV_PASS;
	if (set->has_restarted)
		cli_warn(TV_RESTARTED);
	print(req, set, &judgement);
	if (outcome == TV_CANNOT_TELL && !set->has_restarted)
		cli_warn("cannot tell, as %s", tv_judgement_reason(&judgement));
	if (outcome == TV_PASS && judgement.has_tolerated && req->output == OUTPUT_TABLE)
		puts("\nThis loss is tolerated.");
	return outcome;
}

/* Shows what @set has gained over @earlier, and leaves just that in it. */
static int show_since(const struct request *req, struct tv_counters *set,
		      const struct tv_counters *earlier)
{
	struct tv_error err;

	return tv_counters_subtract(set, earlier, &err) ? cli_fail(&err) : show(req, set);
}

/* From the snapshot, or else from @feed, which has been read once already. */
static int read_view(const struct request *req, struct tv_feed *feed, enum tv_view view,
		     struct tv_counters *set, struct tv_error *err)
{
	if (!req->from)
		return tv_feed_read_also(feed, view, set, err);
	tv_counters_free(set);
	set->is_from_afar = true;
	return tv_snapshot_load(set, req->from, view, err) ?: tv_counters_check_watched(set, err);
}

/* Whoever makes the counts may be too old to have these views, and the snapshot is whole without. */
static void save_other_views(const struct request *req, struct tv_feed *feed, const char *epoch)
{
	struct tv_counters set = { 0 };
	struct tv_error ignored;

	for (enum tv_view view = TV_VIEW_PROGRAM + 1; view < TV_NR_VIEWS; view++) {
		if (!read_view(req, feed, view, &set, &ignored) && !strcmp(set.epoch, epoch))
			tv_snapshot_write(stdout, &set, view, 0);
	}
	tv_counters_free(&set);
}

static int read_first(const struct request *req, struct tv_feed *feed, struct tv_counters *set,
		      struct tv_error *err)
{
	if (req->from)
		return read_view(req, feed, req->view, set, err);
	return tv_feed_open(feed, feed_flags(req), err) ?: tv_feed_read(feed, set, err);
}

static int run_once(const struct request *req)
{
	struct tv_counters set = { 0 }, earlier = { 0 };
	struct tv_feed feed = { 0 };
	struct tv_error err;
	int status;

	if ((req->since && tv_snapshot_load(&earlier, req->since, req->view, &err)) ||
	    read_first(req, &feed, &set, &err)) {
		status = cli_fail(&err);
	} else {
		status = req->since ? show_since(req, &set, &earlier) : show(req, &set);
		if (req->output == OUTPUT_SNAPSHOT)
			save_other_views(req, &feed, set.epoch);
	}
	tv_feed_close(&feed);
	tv_counters_free(&earlier);
	tv_counters_free(&set);
	return status;
}

/* Reads the feed and shows the change from @last, which it brings up to date. */
static int next_interval(const struct request *req, struct tv_follower *follower,
			 struct tv_counters *last)
{
	struct tv_counters now = { 0 }, change = { 0 };
	struct tv_error err;
	int status;

	if (tv_follower_read(follower, &now, &err))
		return cli_fail(&err);
	status = tv_counters_copy(&change, &now, &err) ? cli_fail(&err) :
							 show_since(req, &change, last);
	if (req->output == OUTPUT_TABLE)
		putchar('\n');
	tv_counters_free(&change);
	tv_counters_free(last);
	*last = now;
	return status;
}

static void sleep_until_next(struct timespec *tick, s64 interval_ns)
{
	const s64 ns = tick->tv_nsec + interval_ns;

	tick->tv_sec += ns / TV_NS_PER_S;
	tick->tv_nsec = ns % TV_NS_PER_S;
	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, tick, NULL);
}

static int begin_intervals(const struct request *req, struct tv_follower *follower,
			   struct tv_counters *last, struct tv_error *err)
{
	if (tv_follower_read(follower, last, err))
		return -1;
	if (!req->since)
		return 0;
	tv_counters_free(last);
	return tv_snapshot_load(last, req->since, req->view, err);
}

static int run_intervals(const struct request *req)
{
	struct tv_follower follower = { .flags = feed_flags(req) };
	struct tv_counters last = { 0 };
	int status = EXIT_FINE;
	struct timespec tick;
	struct tv_error err;

	if (begin_intervals(req, &follower, &last, &err)) {
		status = cli_fail(&err);
		goto out;
	}
	clock_gettime(CLOCK_MONOTONIC, &tick);
	for (u64 n = 0; status != EXIT_FINDING && (!req->count || n < req->count); n++) {
		sleep_until_next(&tick, req->interval_ns);
		status = next_interval(req, &follower, &last) ?: status;
		if (fflush(stdout))
			break;
	}
out:
	tv_follower_close(&follower);
	tv_counters_free(&last);
	return status;
}

static int set_view(struct request *req, const char *text)
{
	static const char names[TV_NR_VIEWS][12] = { "", "program", "user", "cgroup", "recorder" };

	for (req->view = TV_VIEW_PROGRAM; req->view < TV_NR_VIEWS; req->view++) {
		if (!strcasecmp(text, names[req->view]))
			return 0;
	}
	return cli_usage_error("--by takes 'program', 'user', 'cgroup' or 'recorder', not '%s'",
			       text);
}

static int set_option(struct request *req, int option)
{
	double seconds;
	char *end;

	switch (option) {
	case 'f':
		req->from = optarg;
		return 0;
	case 's':
		req->since = optarg;
		return 0;
	case 'c':
		req->check = true;
		return 0;
	case 'r':
		req->ringbufs = true;
		return 0;
	case 'b':
		return set_view(req, optarg);
	case 'n':
		if (!tv_parse_u64(optarg, &req->count) || !req->count)
			return cli_usage_error("--count takes a number above 0, not '%s'", optarg);
		return 0;
	case 'i':
		seconds = strtod(optarg, &end);
		if ((*end && strcmp(end, "s") != 0) || !(seconds >= 0.01 && seconds <= 86400))
			return cli_usage_error("--interval takes 0.01 to 86400 seconds, not '%s'",
					       optarg);
		req->interval_ns = (s64)(seconds * TV_NS_PER_S);
		return 0;
	case OPTION_MAX_LOSS:
	case OPTION_IGNORE:
	case OPTION_ALLOW_UNWATCHED:
		set_terms(&req->terms, option);
		req->has_terms = true;
		return 0;
	default:
		if (req->output && req->output != (enum output)option)
			return cli_usage_error("choose one of --json, --prometheus and --save");
		req->output = option;
		return 0;
	}
}

static int run_errors(int argc, char **argv)
{
	static const struct option options[] = {
		{ "by", required_argument, NULL, 'b' },
		{ "check", no_argument, NULL, 'c' },
		{ "count", required_argument, NULL, 'n' },
		{ "from", required_argument, NULL, 'f' },
		{ "interval", required_argument, NULL, 'i' },
		{ "json", no_argument, NULL, OUTPUT_JSON },
		{ "prometheus", no_argument, NULL, OUTPUT_PROMETHEUS },
		{ "ringbufs", no_argument, NULL, 'r' },
		{ "save", no_argument, NULL, OUTPUT_SNAPSHOT },
		{ "since", required_argument, NULL, 's' },
		WATCHING_OPTIONS,
		{},
	};
	struct request req = { 0 };
	bool totals_only;
	int option;

	while ((option = cli_option(argc, argv, options)) != -1) {
		if (set_option(&req, option))
			return EXIT_CANNOT_TELL;
	}
	totals_only = req.output == OUTPUT_PROMETHEUS || req.output == OUTPUT_SNAPSHOT;
	if (optind < argc)
		return cli_usage_error("unexpected argument '%s'", argv[optind]);
	if (req.interval_ns && req.from)
		return cli_usage_error("--interval watches this host, so it cannot go with --from");
	if (req.has_terms && !req.check)
		return cli_usage_error("--max-loss, --ignore and --allow-unwatched need --check");
	if (req.count && !req.interval_ns)
		return cli_usage_error("--count needs --interval");
	if (req.ringbufs && !req.interval_ns)
		return cli_usage_error("--ringbufs needs --interval");
	if (totals_only && (req.interval_ns || req.since))
		return cli_usage_error(
			"--prometheus and --save give totals, so they cannot go with --interval or --since");
	if (req.output == OUTPUT_PROMETHEUS && req.view > TV_VIEW_PROGRAM)
		return cli_usage_error("--prometheus goes only by program, to bound its series");
	if (totals_only)
		req.view = TV_VIEW_PROGRAM;
	return req.interval_ns ? run_intervals(&req) : run_once(&req);
}

const struct command cmd_errors = {
	.name = "errors",
	.summary = "show what tracing on this host has lost",
	.help = "Usage: tracevet errors [OPTION]...\n"
		"\n"
		"Shows the loss and the errors counted on this host, and what to do about them.\n"
		"It reads the module's files in debugfs, or else tracevetd's snapshot. Without\n"
		"the module, --interval counts with BPF.\n"
		"\n"
		"Options:\n"
		"  --by WHAT          rows for each program, user, cgroup or recorder\n"
		"  --since FILE       only what was counted after this snapshot\n"
		"  --interval S       what was counted in each S seconds, until interrupted\n"
		"  --count N          stop after N intervals\n"
		"  --ringbufs         with --interval, watch all BPF ring buffers too\n"
		"  --from DIR         read a snapshot, a folder or a file, instead of this host\n"
		"  --check            exit 1 on loss or errors, and 2 if some could go unseen\n" WATCHING_HELP
		"  --json             one JSON object a line\n"
		"  --prometheus       Prometheus text, as from tracevetd\n"
		"  --save             a snapshot, for --since and --from\n"
		"\n"
		"Examples:\n"
		"  tracevet errors --by cgroup\n"
		"  tracevet errors --interval 5\n"
		"  tracevet errors --save >before; ./job; tracevet errors --since before --check\n",
	.run = run_errors,
};
