// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <argz.h>
#include <poll.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/run/result.h"
#include "cli/run/watch.h"
#include "cli/terms.h"
#include "lib/counters/module.h"

struct run {
	unsigned int wanted; /* enum tv_contents_wanted */
	bool json;
	const char *output;
	char **command;
	char *named; /* the values of --scan, as an argz vector */
	size_t named_size;

	struct tv_feed kernel;
	struct tv_error no_kernel; /* why there is no feed */
	struct tv_recorders recorders;
	struct tv_recordings recordings;
	struct watch watch;
	struct job job;
	struct tv_judgement judgement;
};

static void parse_options(struct run *run, int argc, char **argv)
{
	static const struct option options[] = {
		{ "ipt", no_argument, NULL, 'i' },
		{ "cuda", no_argument, NULL, 'c' },
		{ "json", no_argument, NULL, 'j' },
		{ "output", required_argument, NULL, 'o' },
		{ "scan", required_argument, NULL, 's' },
		WATCHING_OPTIONS,
		{},
	};
	int opt;

	while ((opt = cli_option(argc, argv, options)) != -1) {
		if (opt == 'i')
			run->wanted |= TV_WANT_LIBIPT;
		else if (opt == 'c')
			run->wanted |= TV_WANT_CUDART;
		else if (opt == 'j')
			run->json = true;
		else if (opt == 'o')
			run->output = optarg;
		else if (opt != 's')
			set_terms(&run->judgement, opt);
		else if (!strcmp(optarg, "-") || argz_add(&run->named, &run->named_size, optarg))
			exit(cli_usage_error("--scan takes a file or a folder, not '%s'", optarg));
	}
	run->command = argv + optind;
}

static int refuse(const struct run *run)
{
	cli_warn("no kernel counts: %s", run->no_kernel.text);
	if (run->wanted & TV_WANT_LIBIPT)
		cli_warn("no libipt counts: %s", run->watch.libs.ipt.gaps[0]);
	if (run->wanted & TV_WANT_CUDART)
		cli_warn("no CUDA counts: %s", run->watch.libs.cuda.gaps[0]);
	cli_warn("nothing can be watched, so %s was not started", run->command[0]);
	return EXIT_CANNOT_TELL;
}

static FILE *open_output(const char *path)
{
	if (path && strcmp(path, "-") != 0)
		return fopen(path, "we");
	if (path)
		return stdout;
	/* In one piece, beside whatever else writes there. */
	setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
	return stderr;
}

static void serve(struct run *run, int timeout_ms)
{
	struct pollfd inputs[] = {
		{ .fd = run->recorders.feed ? run->recorders.events : -1, .events = POLLIN },
		{ .fd = run->job.events, .events = POLLIN },
		{ .fd = run->watch.is_active ? run->watch.events : -1, .events = POLLIN },
	};

	if (run->job.has_ended || poll(inputs, ARRAY_SIZE(inputs), timeout_ms) <= 0)
		return;
	if (inputs[0].revents)
		tv_recorders_step(&run->recorders);
	if (inputs[1].revents)
		job_step(&run->job);
	if (inputs[2].revents)
		watch_step(&run->watch);
}

/* The job must not have to wait for a scan, nor a new recorder come and go during one. */
static void serve_meanwhile(void *run, u64 done __attribute__((unused)),
			    u64 size __attribute__((unused)))
{
	serve(run, 0);
}

static bool scan_next_recorder(struct run *run)
{
	struct tv_job_recorder *recorder = tv_recorders_next(&run->recorders);

	if (!recorder)
		return false;
	tv_recordings_add_recorder(&run->recordings, recorder);
	tv_recorder_free(recorder);
	return true;
}

/* A recording is scanned as soon as it is whole, so that it is not kept from the job for long. */
static void follow_job(struct run *run)
{
	struct tv_scan_options *options = &run->recordings.options;

	*options = tv_scan_defaults();
	options->nr_threads = 1;
	options->progress = serve_meanwhile;
	options->context = run;
	while (!run->job.has_ended) {
		serve(run, run->recorders.ended ? 0 : -1);
		if (!run->job.has_ended)
			scan_next_recorder(run);
	}
	tv_recorders_end(&run->recorders);
	*options = tv_scan_defaults();
}

/* Only this process knows these counts, and only here does it pass them on. */
static void report_to_module(struct tv_counters *set)
{
	struct tv_error err;

	if (!tv_module_is_loaded())
		return;
	tv_for_each_row(row, set) {
		if (row->count && tv_domain_is_reported(row->domain) &&
		    tv_module_report(row->domain, row->code, row->count, row->program, &err)) {
			tv_error_set(&err, "the module's counters did not get these counts: %s",
				     err.text);
			tv_counters_add_source(set, "report", NULL, err.text);
			return;
		}
	}
}

/* --ipt and --cuda need no kernel counts, unless the job turns out to record as well. */
static void read_kernel(struct run *run, struct tv_counters *set)
{
	if (run->kernel.state && tv_feed_read(&run->kernel, set, &run->no_kernel)) {
		tv_judge_note(&run->judgement.failure, "the kernel's counts could not be read: %s",
			      run->no_kernel.text);
		tv_counters_free(set);
	}
	if (!set->nr_sources)
		tv_counters_add_source(set, "kernel", NULL, run->no_kernel.text);
	for (size_t i = 0; i < set->nr_sources; i++)
		set->sources[i].is_aside = run->wanted && !run->recorders.count;
}

static void collect(struct run *run, struct tv_counters *set)
{
	struct tv_error err;

	read_kernel(run, set);
	if (watch_read(&run->watch, set, &err)) {
		tv_judge_note(&run->judgement.failure, "%s", err.text);
		tv_counters_add_source(set, "libraries", NULL, err.text);
	}
	tv_counters_merge(set);
	report_to_module(set);
	while (scan_next_recorder(run))
		;
	for (const char *path = NULL; (path = argz_next(run->named, run->named_size, path));)
		tv_recordings_add_named(&run->recordings, path);
	if (run->recorders.is_out_of_memory)
		tv_judge_note(&run->judgement.failure, "there was no memory to follow a recorder");
}

static s64 nr_watched(const struct run *run, enum tv_contents_wanted option, enum tv_domain domain)
{
	return run->wanted & option ? (s64)watch_nr_processes(&run->watch, domain) : -1;
}

static void judge(struct run *run, struct result *result)
{
	collect(run, &result->counters);
	result->told = tv_recordings_judge_counters(&run->recordings, &result->counters);
	result->nr_recorders = run->recorders.count;
	result->nr_decoders = nr_watched(run, TV_WANT_LIBIPT, TV_DOMAIN_IPT);
	result->nr_cuda_users = nr_watched(run, TV_WANT_CUDART, TV_DOMAIN_CUDA);
	result->lacks_recorder = !run->wanted && !result->nr_recorders && !*run->judgement.gap.text;
	if (result->lacks_recorder)
		tv_judge_note(&run->judgement.gap, "no recorder was seen in it");
}

static int conclude(struct run *run, FILE *out)
{
	struct result result = {
		.command = run->command[0],
		.job = &run->job,
		.judgement = &run->judgement,
		.recordings = &run->recordings,
	};

	judge(run, &result);
	if (run->json)
		result_json(out, &result);
	else
		result_print(out, &result);
	tv_counters_free(&result.counters);
	tv_recordings_free(&run->recordings);
	if (fflush(out) || ferror(out)) {
		tv_judge_note(&run->judgement.failure, "cannot write the result: %m");
		cli_warn("cannot write the result: %m");
		clearerr(out);
	}
	return run->job.status ?: (int)tv_judgement_outcome(&run->judgement);
}

/* Returns whether the kernel would tell of any loss. If not, no_kernel says why. */
static bool open_kernel(struct run *run)
{
	struct tv_counters set = { 0 };
	bool sees_loss;

	if (tv_feed_open(&run->kernel,
			 TV_FEED_MODULE | TV_FEED_BPF | TV_FEED_JOB | TV_FEED_PROGRAMS,
			 &run->no_kernel) ||
	    tv_recorders_open(&run->recorders, &run->kernel, run->recordings.began,
			      &run->no_kernel)) {
		tv_feed_close(&run->kernel);
		return false;
	}
	sees_loss = !tv_feed_read(&run->kernel, &set, &run->no_kernel) &&
		    !tv_counters_check_loss_watched(&set, &run->no_kernel);
	tv_counters_free(&set);
	return sees_loss || run->judgement.allow_unwatched;
}

static int run_job(struct run *run)
{
	struct tv_error err;
	FILE *out;

	if (!open_kernel(run) && !run->watch.is_active && !run->named)
		return refuse(run);
	out = open_output(run->output);
	if (!out) {
		cli_warn("%s: %m", run->output);
		return EXIT_CANNOT_TELL;
	}
	if (job_create(&run->job, run->command, &err))
		return cli_fail(&err);
	watch_command(&run->watch, run->job.pid, run->command[0]);
	job_release(&run->job);
	follow_job(run);
	return conclude(run, out);
}

static int run_main(int argc, char **argv)
{
	static struct run run;
	int status;

	parse_options(&run, argc, argv);
	if (!run.command[0])
		return cli_usage_error("no command to run");
	watch_open(&run.watch, run.wanted);
	run.recordings.judgement = &run.judgement;
	/* The clock that files are stamped with. */
	clock_gettime(CLOCK_REALTIME_COARSE, &run.recordings.began);
	run.recordings.has_named = run.named;
	status = run_job(&run);
	/* First, because closing the feed may fork, and no other process may hold the probes. */
	watch_close(&run.watch);
	tv_feed_close(&run.kernel);
	free(run.named);
	job_share_fate(&run.job);
	return status;
}

const struct command cmd_run = {
	.name = "run",
	.summary = "run a command, and fail it if it loses trace data",
	.help = "Usage: tracevet run [OPTION]... [--] COMMAND [ARGUMENT]...\n"
		"\n"
		"Runs COMMAND unchanged, scans what its perf recorded, and tells on stderr what\n"
		"it and its descendants lost. Exits with COMMAND's status if that is not 0, with\n"
		"1 on a finding, and with 2 if nothing recorded or something went unwatched.\n"
		"The kernel's counts need the module, or root for BPF. With nothing to watch,\n"
		"it exits 2 and does not start COMMAND.\n"
		"\n"
		"Options:\n"
		"  --ipt              also count libipt's errors and overflow events\n"
		"  --cuda             also count failing CUDA runtime calls (needs root)\n"
		"  --scan FILE        also scan this recording or folder; repeatable\n" WATCHING_HELP
		"  --output FILE      write the result to FILE, or to stdout for -\n"
		"  --json             write it as one JSON object\n"
		"\n"
		"Examples:\n"
		"  tracevet run -- perf record -e intel_pt//u ./job\n"
		"  tracevet run --ipt -- ptxed --pt trace.pt --elf job\n"
		"  tracevet run --cuda --json --output result.json -- make test\n",
	.stops_at_operand = true,
	.run = run_main,
};
