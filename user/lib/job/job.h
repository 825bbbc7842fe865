/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A job is the descendants of this process, and perhaps the tasks of a cgroup. This counts what the
 * kernel loses for them, finds and scans what they record, and judges both. Whoever uses it starts
 * them; run.h does so for `run`.
 */
#ifndef TV_JOB_JOB_H
#define TV_JOB_JOB_H

#include "lib/job/recordings.h"

/* The caller sets the first five, of the judgement only its terms, and leaves the rest zero. */
struct tv_job {
	struct tv_judgement judgement;
	char *named; /* recordings to scan at the end, as an argz vector, which the job frees */
	size_t named_size;
	bool needs_no_recorder; /* something else is being watched in it */
	struct tv_scope scope; /* only its cgroup */

	struct tv_feed kernel;
	struct tv_error no_kernel; /* why there is no feed, or it would not see loss */
	struct tv_recorders recorders;
	struct tv_recordings recordings;

	struct tv_counters counters;
	tv_counter_mask told; /* those that the recordings tell of in full */
	bool lacks_recorder; /* and one was expected */
};

/*
 * Begins to count, with more of enum tv_feed_flags if need be. Returns whether that is enough for
 * a judgement; if not, no_kernel says why. The job is to be closed either way.
 */
bool tv_job_open(struct tv_job *job, unsigned int feed_flags);

/* Polls as readable when tv_recorders_step() is due. It is -1 if no recorder can be seen. */
int tv_job_events(const struct tv_job *job);

/* Calls @serve until it says that the job has ended. It waits for input, but at most @timeout_ms. */
typedef bool tv_job_serve_call(void *context, int timeout_ms);
void tv_job_follow(struct tv_job *job, tv_job_serve_call *serve, void *context);

/* These two follow in this order. In between, more rows and sources may be added to the counters. */
void tv_job_read(struct tv_job *job);
void tv_job_judge(struct tv_job *job);

/* Stops counting. The result stays until tv_job_free(). */
void tv_job_close(struct tv_job *job);
void tv_job_free(struct tv_job *job);

#endif
