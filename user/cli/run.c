// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <poll.h>

#include "cli/commands.h"
#include "cli/counters_view.h"
#include "cli/run/job.h"
#include "cli/run/watch.h"
#include "lib/base/escape.h"
#include "lib/counters/module.h"

struct run {
	unsigned int wanted; /* enum tv_contents_wanted */
	bool json;
	const char *output;
	char **command;

	struct tv_feed kernel;
	struct tv_error no_kernel; /* why there is no feed */
	struct watch watch;
	struct job job;
};

static void parse_options(struct run *run, int argc, char **argv)
{
	static const struct option options[] = {
		{ "ipt", no_argument, NULL, 'i' },
		{ "cuda", no_argument, NULL, 'c' },
		{ "json", no_argument, NULL, 'j' },
		{ "output", required_argument, NULL, 'o' },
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
		else
			run->output = optarg;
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

static void follow_job(struct run *run)
{
	struct pollfd inputs[] = {
		{ .fd = run->job.events, .events = POLLIN },
		{ .fd = run->watch.is_active ? run->watch.events : -1, .events = POLLIN },
	};

	while (!run->job.has_ended) {
		if (poll(inputs, ARRAY_SIZE(inputs), -1) < 0)
			continue;
		if (inputs[0].revents)
			job_step(&run->job);
		if (inputs[1].revents)
			watch_step(&run->watch);
	}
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

/* Returns false if counts that should be there are not; @set then has the reason as a source. */
static bool collect(struct run *run, struct tv_counters *set)
{
	bool complete = true;
	struct tv_error err;

	if (run->kernel.state)
		complete = !tv_feed_read(&run->kernel, set, &run->no_kernel);
	if (!run->kernel.state || !complete)
		tv_counters_add_source(set, "kernel", NULL, run->no_kernel.text);
	if (watch_read(&run->watch, set, &err)) {
		tv_counters_add_source(set, "libraries", NULL, err.text);
		complete = false;
	}
	tv_counters_merge(set);
	report_to_module(set);
	return complete;
}

static void print_json(FILE *out, const struct job *job, const struct tv_counters *set)
{
	struct tv_json json = { .out = out };

	tv_json_object(&json, NULL);
	tv_json_u64(&json, "status", job->status);
	if (job->signal)
		tv_json_u64(&json, "signal", job->signal);
	tv_json_bool(&json, "finding", tv_counters_have_finding(set));
	counters_json(&json, set);
	tv_json_object_end(&json);
}

static void print_text(FILE *out, const struct run *run, const struct tv_counters *set)
{
	fprintf(out, "tracevet: %s ", tv_escaped(run->command[0]));
	if (run->job.signal)
		fprintf(out, "was ended by signal %d (%s)\n", run->job.signal,
			strsignal(run->job.signal));
	else
		fprintf(out, "exited with status %d\n", run->job.status);
	counters_print(out, set);
}

static int conclude(struct run *run, FILE *out)
{
	struct tv_counters set = { 0 };
	int status = collect(run, &set) ? EXIT_FINE : EXIT_CANNOT_TELL;

	if (tv_counters_have_finding(&set))
		status = EXIT_FINDING;
	if (run->json)
		print_json(out, &run->job, &set);
	else
		print_text(out, run, &set);
	tv_counters_free(&set);
	if (fflush(out) || ferror(out)) {
		cli_warn("cannot write the result: %m");
		clearerr(out);
		status = status ? status : EXIT_CANNOT_TELL;
	}
	return run->job.status ? run->job.status : status;
}

static int run_job(struct run *run)
{
	struct tv_error err;
	FILE *out;

	if (!run->kernel.state && !run->watch.is_active)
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
	tv_feed_open(&run.kernel, TV_FEED_MODULE | TV_FEED_BPF | TV_FEED_JOB | TV_FEED_PROGRAMS,
		     &run.no_kernel);
	status = run_job(&run);
	/* First, because closing the feed may fork, and no other process may hold the probes. */
	watch_close(&run.watch);
	tv_feed_close(&run.kernel);
	return status;
}

const struct command cmd_run = {
	.name = "run",
	.summary = "run a command, and fail it if it loses trace data",
	.help = "Usage: tracevet run [OPTION]... [--] COMMAND [ARGUMENT]...\n"
		"\n"
		"Runs COMMAND unchanged, then tells on stderr what it and its descendants lost.\n"
		"Exits with COMMAND's status if that is not 0, and else with 1 on a finding.\n"
		"The kernel's counts need the module, or root for BPF. With nothing to watch,\n"
		"it exits 2 and does not start COMMAND.\n"
		"\n"
		"Options:\n"
		"  --ipt          also count libipt's errors and overflow events\n"
		"  --cuda         also count failing CUDA runtime calls (needs root)\n"
		"  --output FILE  write the result to FILE, or to stdout for -\n"
		"  --json         write it as one JSON object\n"
		"\n"
		"Examples:\n"
		"  tracevet run -- perf record -e intel_pt//u ./job\n"
		"  tracevet run --ipt -- ptxed --pt trace.pt --elf job\n"
		"  tracevet run --cuda --json --output result.json -- make test\n",
	.stops_at_operand = true,
	.run = run_main,
};
