// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <argz.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/run/result.h"
#include "cli/sigbus.h"
#include "cli/terms.h"
#include "lib/job/cgroup.h"

struct request {
	struct tv_run run;
	bool json;
	const char *output;
};

static void set_cgroup(struct tv_job *job, const char *text)
{
	struct tv_error err;

	if (*job->scope.cgroup)
		exit(cli_usage_error("--cgroup may be given once; name a parent of them all"));
	if (tv_cgroup_parse(job->scope.cgroup, text, &err))
		exit(cli_usage_error("--cgroup takes %s", err.text));
}

static void parse_options(struct request *request, int argc, char **argv)
{
	static const struct option options[] = {
		{ "ipt", no_argument, NULL, 'i' },
		{ "cuda", no_argument, NULL, 'c' },
		{ "cgroup", required_argument, NULL, 'g' },
		{ "json", no_argument, NULL, 'j' },
		{ "output", required_argument, NULL, 'o' },
		{ "scan", required_argument, NULL, 's' },
		WATCHING_OPTIONS,
		{},
	};
	struct tv_run *run = &request->run;
	struct tv_job *job = &run->job;
	int opt;

	while ((opt = cli_option(argc, argv, options)) != -1) {
		if (opt == 'i')
			run->wanted |= TV_WANT_LIBIPT;
		else if (opt == 'c')
			run->wanted |= TV_WANT_CUDART;
		else if (opt == 'j')
			request->json = true;
		else if (opt == 'o')
			request->output = optarg;
		else if (opt == 'g')
			set_cgroup(job, optarg);
		else if (opt != 's')
			set_terms(&job->judgement, opt);
		else if (!strcmp(optarg, "-") || argz_add(&job->named, &job->named_size, optarg))
			exit(cli_usage_error("--scan takes a file or a folder, not '%s'", optarg));
	}
	run->argv = argv + optind;
}

static int refuse(const struct tv_run *run)
{
	cli_warn("no kernel counts: %s", run->job.no_kernel.text);
	if (run->wanted & TV_WANT_LIBIPT)
		cli_warn("no libipt counts: %s", run->shim.libs.ipt.gaps[0]);
	if (run->wanted & TV_WANT_CUDART)
		cli_warn("no CUDA counts: %s", run->shim.libs.cuda.gaps[0]);
	cli_warn("nothing can be watched, so %s was not started", run->argv[0]);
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

static void tell_exec_failure(const char *name)
{
	cli_warn("cannot run %s: %m", name);
	fflush(stderr);
}

static int run_and_tell(struct request *request)
{
	struct tv_run *run = &request->run;
	FILE *out = open_output(request->output);
	struct tv_error err;

	if (!out) {
		cli_warn("%s: %m", request->output);
		return EXIT_CANNOT_TELL;
	}
	if (tv_run_start(run, tell_exec_failure, &err))
		return cli_fail(&err);
	tv_run_finish(run, cli_file_map());
	if (request->json)
		result_json(out, run);
	else
		result_print(out, run);
	if (fflush(out) || ferror(out)) {
		tv_judge_note(&run->job.judgement.failure, "cannot write the result: %m");
		cli_warn("cannot write the result: %m");
		clearerr(out);
	}
	return tv_run_status(run);
}

static int run_main(int argc, char **argv)
{
	static struct request request;
	struct tv_run *run = &request.run;
	int status;

	parse_options(&request, argc, argv);
	if (!run->argv[0])
		return cli_usage_error("no command to run");
	status = tv_run_open(run) ? run_and_tell(&request) : refuse(run);
	tv_run_close(run);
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
		"The kernel's counts need the module, root for BPF, or tracevetd. With nothing\n"
		"to watch, it exits 2 and does not start COMMAND.\n"
		"\n"
		"Options:\n"
		"  --ipt              also count libipt's errors and overflow events\n"
		"  --cuda             also count failing CUDA runtime calls (needs root)\n"
		"  --cgroup PATH      also watch this cgroup, such as a container's parent\n"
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
