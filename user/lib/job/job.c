// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <argz.h>
#include <stdlib.h>

#include "lib/job/cgroup.h"
#include "lib/job/job.h"

struct server {
	tv_job_serve_call *serve;
	void *context;
};

static bool sees_loss(struct tv_job *job)
{
	struct tv_counters set = { 0 };
	const bool sees = !tv_feed_read(&job->kernel, &set, &job->no_kernel) &&
			  !tv_counters_check_loss_watched(&set, &job->no_kernel);

	tv_counters_free(&set);
	return sees;
}

bool tv_job_open(struct tv_job *job, unsigned int feed_flags)
{
	struct tv_recordings *recordings = &job->recordings;

	recordings->judgement = &job->judgement;
	recordings->options = tv_scan_defaults();
	/* The clock that files are stamped with. */
	clock_gettime(CLOCK_REALTIME_COARSE, &recordings->began);
	recordings->has_named = job->named;
	feed_flags |= TV_FEED_ANY | TV_FEED_JOB | TV_FEED_PROGRAMS;
	job->scope.peer = -1;
	if ((*job->scope.cgroup && tv_cgroup_check_namespace(&job->no_kernel)) ||
	    tv_feed_open_scope(&job->kernel, feed_flags, &job->scope, &job->no_kernel) ||
	    tv_recorders_open(&job->recorders, &job->kernel, recordings->began, &job->no_kernel)) {
		tv_feed_close(&job->kernel);
		return job->named;
	}
	return sees_loss(job) || job->judgement.allow_unwatched || job->named;
}

int tv_job_events(const struct tv_job *job)
{
	return job->recorders.feed ? job->recorders.events : -1;
}

/* The job must not have to wait for a scan, nor a new recorder come and go during one. */
static void serve_meanwhile(void *arg, u64 done __attribute__((unused)),
			    u64 size __attribute__((unused)))
{
	const struct server *server = arg;

	server->serve(server->context, 0);
}

static bool scan_next_recorder(struct tv_job *job)
{
	struct tv_job_recorder *recorder = tv_recorders_next(&job->recorders);

	if (!recorder)
		return false;
	tv_recordings_add_recorder(&job->recordings, recorder);
	tv_recorder_free(recorder);
	return true;
}

/* A recording is scanned as soon as it is whole, so that it is not kept from the job for long. */
void tv_job_follow(struct tv_job *job, tv_job_serve_call *serve, void *context)
{
	struct tv_scan_options *options = &job->recordings.options;
	const struct tv_scan_options afterwards = *options;
	struct server server = { serve, context };

	options->nr_threads = 1;
	options->progress = serve_meanwhile;
	options->context = &server;
	while (serve(context, job->recorders.ended ? 0 : -1))
		scan_next_recorder(job);
	tv_recorders_end(&job->recorders);
	*options = afterwards;
}

/* Where no recorder is needed, nor are the kernel's counts, unless the job turns out to record. */
void tv_job_read(struct tv_job *job)
{
	struct tv_counters *set = &job->counters;

	if (job->kernel.state && tv_feed_read(&job->kernel, set, &job->no_kernel)) {
		tv_judge_note(&job->judgement.failure, "the kernel's counts could not be read: %s",
			      job->no_kernel.text);
		tv_counters_free(set);
	}
	if (!set->nr_sources)
		tv_counters_add_source(set, "kernel", NULL, job->no_kernel.text);
	for (size_t i = 0; i < set->nr_sources; i++)
		set->sources[i].is_aside = job->needs_no_recorder && !job->recorders.count;
}

void tv_job_judge(struct tv_job *job)
{
	struct tv_judgement *judgement = &job->judgement;

	while (scan_next_recorder(job))
		;
	for (const char *path = NULL; (path = argz_next(job->named, job->named_size, path));)
		tv_recordings_add_named(&job->recordings, path);
	if (job->recorders.is_out_of_memory)
		tv_judge_note(&judgement->failure, "there was no memory to follow a recorder");
	job->told = tv_recordings_judge_counters(&job->recordings, &job->counters);
	job->lacks_recorder =
		!job->needs_no_recorder && !job->recorders.count && !*judgement->gap.text;
	if (job->lacks_recorder)
		tv_judge_note(&judgement->gap, "no recorder was seen in it%s%s",
			      *job->scope.cgroup ? " or in the cgroup " : "", job->scope.cgroup);
}

void tv_job_close(struct tv_job *job)
{
	tv_recorders_close(&job->recorders);
	tv_feed_close(&job->kernel);
}

void tv_job_free(struct tv_job *job)
{
	tv_counters_free(&job->counters);
	tv_recordings_free(&job->recordings);
	free(job->named);
}
