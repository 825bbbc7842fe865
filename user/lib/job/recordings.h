/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Scans and judges what a job recorded, and says what it could not. */
#ifndef TV_JOB_RECORDINGS_H
#define TV_JOB_RECORDINGS_H

#include <sys/stat.h>

#include "lib/job/recorders.h"
#include "lib/judge/judgement.h"
#include "lib/scan/scan.h"

struct tv_recording {
	struct tv_recording *next;
	struct tv_scan scan;
	struct tv_error error; /* why there is no scan, or empty */
	struct stat file;
	char path[];
};

#define TV_MAX_JOB_NOTES 8

/* The caller sets the first four, and leaves the rest zero. */
struct tv_recordings {
	struct tv_judgement *judgement;
	struct tv_scan_options options;
	struct timespec began; /* the job */
	bool has_named; /* the user will name recordings */

	struct tv_recording *first, *last;
	u64 nr_scanned;
	/* The loss that the files tell of, by the kernel's counter for it. */
	u64 told_by_found[TV_NR_STORED_COUNTERS], told_by_all[TV_NR_STORED_COUNTERS];
	bool has_fileless_tracer;
	struct tv_causes fileless; /* what the counters alone hold against its trace */

	char unchecked[TV_MAX_JOB_NOTES][512]; /* sentences */
	size_t nr_unchecked;
};

/* Takes the files of a recorder that has ended. */
void tv_recordings_add_recorder(struct tv_recordings *recordings,
				const struct tv_job_recorder *recorder);

/* Takes a file or a folder that the user named, unless it has been scanned already. */
void tv_recordings_add_named(struct tv_recordings *recordings, const char *path);

/*
 * Judges the kernel's counts for the job. Loss that the recordings tell of in full has been judged
 * there, where its share is known; that is what it returns.
 */
tv_counter_mask tv_recordings_judge_counters(struct tv_recordings *recordings,
					     const struct tv_counters *set);

void tv_recordings_free(struct tv_recordings *recordings);

#endif
