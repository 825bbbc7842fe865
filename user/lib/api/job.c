// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A recorder's file has to be found in the first few dozen milliseconds of its life, and the caller
 * may then be blocked in system() or waitpid(). So a thread follows the job, and has it to itself
 * until it is joined.
 */
#include <argz.h>
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "lib/api/api.h"
#include "lib/base/thread.h"
#include "lib/job/job.h"

struct recording {
	struct tracevet_recording shown;
	struct tracevet_scan *scan;
};

struct tracevet_job {
	struct tv_job job;
	int stop; /* an eventfd, which stays readable once it is set */
	pthread_t follower;
	bool is_followed;

	struct tracevet_counters *counters; /* once there is a result */
	struct recording *recordings;
	size_t nr_recordings;
};

static bool serve(void *context, int timeout_ms)
{
	struct tracevet_job *handle = context;
	struct pollfd inputs[] = {
		{ .fd = tv_job_events(&handle->job), .events = POLLIN },
		{ .fd = handle->stop, .events = POLLIN },
	};

	poll(inputs, ARRAY_SIZE(inputs), timeout_ms);
	if (inputs[0].revents)
		tv_recorders_step(&handle->job.recorders);
	return !inputs[1].revents;
}

static void *follow(void *context)
{
	struct tracevet_job *handle = context;

	tv_job_follow(&handle->job, serve, handle);
	return NULL;
}

static enum tracevet_status start_following(struct tracevet_job *handle,
					    struct tracevet_error *error)
{
	struct tv_error err;

	handle->stop = eventfd(0, EFD_CLOEXEC);
	if (handle->stop >= 0) {
		errno = tv_thread_start(&handle->follower, follow, handle);
		handle->is_followed = !errno;
	}
	if (handle->is_followed)
		return tv_api_ok(error);
	tv_error_set(&err, "cannot follow the job: %m");
	return tv_api_fail(error, TRACEVET_E_SYSTEM, &err);
}

static void stop_following(struct tracevet_job *handle)
{
	if (!handle->is_followed)
		return;
	eventfd_write(handle->stop, 1);
	pthread_join(handle->follower, NULL);
	handle->is_followed = false;
}

static enum tracevet_status open_job(struct tv_job *job, const struct tracevet_job_options *options,
				     struct tracevet_error *error)
{
	struct tracevet_job_options taken;

	if (tv_api_take(&taken, sizeof(taken), options, error) ||
	    tv_api_take_terms(&job->judgement, taken.terms, error))
		return TRACEVET_E_USAGE;
	for (const char *const *path = taken.scan; path && *path; path++) {
		if (argz_add(&job->named, &job->named_size, *path))
			return tv_api_no_memory(error);
	}
	if (!tv_job_open(job, 0))
		return tv_api_fail(error, TRACEVET_E_UNAVAILABLE, &job->no_kernel);
	return TRACEVET_OK;
}

struct tracevet_job *tracevet_job_begin(const struct tracevet_job_options *options,
					struct tracevet_error *error)
{
	struct tracevet_job *handle = calloc(1, sizeof(*handle));

	if (!handle) {
		tv_api_no_memory(error);
		return NULL;
	}
	handle->stop = -1;
	if (!open_job(&handle->job, options, error) && !start_following(handle, error))
		return handle;
	tracevet_job_free(handle);
	return NULL;
}

/* Returns false without memory. */
static bool wrap_recordings(struct tracevet_job *handle)
{
	struct tv_recording *const first = handle->job.recordings.first;
	size_t count = 0;

	for (const struct tv_recording *each = first; each; each = each->next)
		count++;
	handle->recordings = calloc(count + 1, sizeof(*handle->recordings));
	for (struct tv_recording *each = first; handle->recordings && each; each = each->next) {
		struct recording *to = &handle->recordings[handle->nr_recordings];
		const char *error = tv_or_null(each->error.text);

		to->scan = error ? NULL : tv_api_wrap_scan(&each->scan, NULL);
		if (!error && !to->scan)
			return false;
		to->shown = (struct tracevet_recording){ sizeof(to->shown), each->path, to->scan,
							 error };
		handle->nr_recordings++;
	}
	return handle->recordings;
}

enum tracevet_status tracevet_job_end(struct tracevet_job *job, struct tracevet_error *why)
{
	if (tv_api_lacks(why, job))
		return TRACEVET_E_USAGE;
	if (job->is_followed) {
		stop_following(job);
		tv_job_read(&job->job);
		tv_job_judge(&job->job);
		tv_job_close(&job->job);
		if (wrap_recordings(job))
			job->counters = tv_api_wrap_counters(&job->job.counters, true, NULL);
	}
	return job->counters ? tv_api_outcome(&job->job.judgement, why) : tv_api_no_memory(why);
}

const struct tracevet_counters *tracevet_job_counters(const struct tracevet_job *job)
{
	return job->counters;
}

const struct tracevet_recording *tracevet_job_recording(const struct tracevet_job *job,
							size_t index)
{
	return index < job->nr_recordings ? &job->recordings[index].shown : NULL;
}

const char *tracevet_job_unchecked(const struct tracevet_job *job, size_t index)
{
	const struct tv_recordings *recordings = &job->job.recordings;

	return job->counters && index < recordings->nr_unchecked ? recordings->unchecked[index] :
								   NULL;
}

void tracevet_job_free(struct tracevet_job *job)
{
	if (!job)
		return;
	stop_following(job);
	if (job->stop >= 0)
		close(job->stop);
	while (job->nr_recordings)
		tracevet_scan_free(job->recordings[--job->nr_recordings].scan);
	free(job->recordings);
	tracevet_counters_free(job->counters);
	tv_job_close(&job->job);
	tv_job_free(&job->job);
	free(job);
}
