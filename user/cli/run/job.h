/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The command that `run` starts: its streams, signals and status pass through. */
#ifndef TV_CLI_RUN_JOB_H
#define TV_CLI_RUN_JOB_H

#include <signal.h>
#include <sys/types.h>

#include "lib/base/error.h"

struct job {
	pid_t pid;
	int events; /* readable when job_step() has something to do */
	int gate;
	bool has_ended;
	int status; /* as a shell gives it */
	int signal; /* that killed it, or 0 */
	sigset_t given_mask; /* the signals that were blocked when tracevet started */
};

/* Makes the process, which then waits for job_release(). */
int job_create(struct job *job, char **argv, struct tv_error *err);

/* Lets it execute the command. One that cannot be executed ends with 126 or 127. */
void job_release(const struct job *job);

/* Opens the file that it would execute, or returns -1. */
int job_open_program(const char *name);

/* Waits for one signal, and passes it on or reaps children. */
void job_step(struct job *job);

/*
 * Dies of the signal that killed the job, or of a Ctrl-C that came after the job had ended, and
 * otherwise returns. Call it last. A job that was never created is all zeros, and has no fate.
 */
void job_share_fate(const struct job *job);

/* Whether @pid descends from this process, which adopts the job's orphans. */
bool job_includes(pid_t pid);

#endif
