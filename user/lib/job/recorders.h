/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The processes of a job that record, from the kernel's first word of each until it has ended. */
#ifndef TV_JOB_RECORDERS_H
#define TV_JOB_RECORDERS_H

#include "lib/counters/feed.h"
#include "lib/job/output.h"

struct tv_job_recorder {
	struct tv_job_recorder *next;
	struct tv_recorder seen;
	int pidfd; /* -1 once it is known to have ended */
	bool is_running; /* still, at the end of the job */
	struct tv_outputs outputs;
	struct tv_error unsure; /* why it may have a recording that is not among them, or empty */
};

/* All zeros has none. */
struct tv_recorders {
	const struct tv_feed *feed;
	int events; /* readable when tv_recorders_step() has something to do */
	struct timespec began; /* the job */
	struct tv_job_recorder *living;
	struct tv_job_recorder *ended, **ended_tail; /* in order */
	u64 count;
	bool is_out_of_memory; /* so some were not followed */
};

/* @feed counts a job that has not begun. */
int tv_recorders_open(struct tv_recorders *recorders, const struct tv_feed *feed,
		      struct timespec began, struct tv_error *err);

/* Does not wait. It has to be called promptly, as a recorder's files go with it. */
void tv_recorders_step(struct tv_recorders *recorders);

/* The job's command has ended, so no recorder is followed any further. */
void tv_recorders_end(struct tv_recorders *recorders);

/* Hands over the next recorder that has ended, for tv_recorder_free(); or NULL. */
struct tv_job_recorder *tv_recorders_next(struct tv_recorders *recorders);
void tv_recorder_free(struct tv_job_recorder *recorder);

/* Drops those that are left. */
void tv_recorders_close(struct tv_recorders *recorders);

#endif
