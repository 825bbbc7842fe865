// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <poll.h>

#include "lib/counters/module.h"
#include "lib/job/run.h"

bool tv_run_open(struct tv_run *run)
{
	tv_shim_open(&run->shim, run->wanted);
	run->job.needs_no_recorder = run->wanted;
	return tv_job_open(&run->job, TV_FEED_MAY_FORK) || run->shim.is_active;
}

static bool serve(void *context, int timeout_ms)
{
	struct tv_run *run = context;
	struct pollfd inputs[] = {
		{ .fd = tv_job_events(&run->job), .events = POLLIN },
		{ .fd = run->command.events, .events = POLLIN },
		{ .fd = run->shim.is_active ? run->shim.events : -1, .events = POLLIN },
	};

	if (!run->command.has_ended)
		poll(inputs, ARRAY_SIZE(inputs), timeout_ms);
	if (inputs[0].revents)
		tv_recorders_step(&run->job.recorders);
	if (inputs[1].revents)
		tv_command_step(&run->command);
	if (inputs[2].revents)
		tv_shim_step(&run->shim);
	return !run->command.has_ended;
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

static void read_libraries(struct tv_run *run)
{
	struct tv_counters *set = &run->job.counters;
	struct tv_error err;

	if (tv_shim_read(&run->shim, set, &err)) {
		tv_judge_note(&run->job.judgement.failure, "%s", err.text);
		tv_counters_add_source(set, "libraries", NULL, err.text);
	}
	tv_counters_merge(set);
	report_to_module(set);
}

int tv_run_start(struct tv_run *run, tv_exec_failure_call *on_failure, struct tv_error *err)
{
	if (tv_command_create(&run->command, run->argv, on_failure, err))
		return -1;
	tv_shim_command(&run->shim, run->command.pid, run->argv[0]);
	return 0;
}

void tv_run_finish(struct tv_run *run, struct tv_file_map *map)
{
	run->job.recordings.options.map = map;
	tv_command_release(&run->command);
	tv_job_follow(&run->job, serve, run);
	tv_job_read(&run->job);
	read_libraries(run);
	tv_job_judge(&run->job);
}

s64 tv_run_nr_watched(const struct tv_run *run, enum tv_contents_wanted library)
{
	const struct tv_libraries *libs = &run->shim.libs;

	if (!(run->wanted & library))
		return -1;
	return (library == TV_WANT_LIBIPT ? &libs->ipt : &libs->cuda)->nr_processes;
}

enum tv_shown_opens tv_run_telling_opens(const struct tv_run *run)
{
	if (run->job.lacks_recorder && tv_run_status(run))
		return TV_OPENS_AS_CAUSE;
	return run->command.status ? TV_OPENS_REFUSED : TV_OPENS_NONE;
}

int tv_run_status(const struct tv_run *run)
{
	return run->command.status ?: (int)tv_judgement_outcome(&run->job.judgement);
}

void tv_run_close(struct tv_run *run)
{
	/* First, because closing the job may fork, and no other process may hold the probes. */
	tv_shim_close(&run->shim);
	tv_job_close(&run->job);
	tv_job_free(&run->job);
	tv_command_share_fate(&run->command);
}
