/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * All that `tracevet run` does but print: it starts a command as a job, and can watch libipt and
 * CUDA in it. That takes the whole process, with its children, signals and environment, so
 * libtracevet offers only job.h.
 */
#ifndef TV_JOB_RUN_H
#define TV_JOB_RUN_H

#include "lib/counters/remedy.h"
#include "lib/job/command.h"
#include "lib/job/job.h"
#include "lib/job/shim.h"

/* The caller sets the first two and its part of the job, and leaves the rest zero. */
struct tv_run {
	char **argv;
	unsigned int wanted; /* enum tv_contents_wanted */

	struct tv_job job;
	struct tv_shim shim;
	struct tv_command command;
};

/* Returns whether anything can be watched. If not, the job and the shim's gaps say why. */
bool tv_run_open(struct tv_run *run);

/* Makes the command's process, which waits. It keeps the signal handling that is in force now. */
int tv_run_start(struct tv_run *run, tv_exec_failure_call *on_failure, struct tv_error *err);

/* Runs it to its end, and judges it. @map is for the scans, and may be NULL. */
void tv_run_finish(struct tv_run *run, struct tv_file_map *map);

/* In how many processes a library was watched, or -1 if that was not asked for. */
s64 tv_run_nr_watched(const struct tv_run *run, enum tv_contents_wanted library);

/* The failed opens that may explain the result. */
enum tv_shown_opens tv_run_telling_opens(const struct tv_run *run);

/* The command's own status if that is not 0, and else the judgement's. */
int tv_run_status(const struct tv_run *run);

/* It does not return if the command was killed by a signal, but dies of the same. */
void tv_run_close(struct tv_run *run);

#endif
