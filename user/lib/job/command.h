/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The command that `run` starts: its streams, signals and status pass through. */
#ifndef TV_JOB_COMMAND_H
#define TV_JOB_COMMAND_H

#include <signal.h>
#include <sys/types.h>

#include "lib/base/error.h"

struct tv_command {
	pid_t pid;
	int events; /* readable when tv_command_step() has something to do */
	int gate;
	bool has_ended;
	int status; /* as a shell gives it */
	int signal; /* that killed it, or 0 */
	sigset_t given_mask; /* the signals that were blocked when tracevet started */
};

/* Called in the new process, with errno set, if it cannot execute the program @name. */
typedef void tv_exec_failure_call(const char *name);

/* Makes the process, which then waits for tv_command_release(). */
int tv_command_create(struct tv_command *command, char **argv, tv_exec_failure_call *on_failure,
		      struct tv_error *err);

/* Lets it execute the command. One that cannot be executed ends with 126 or 127. */
void tv_command_release(const struct tv_command *command);

/* Opens the file that it would execute, or returns -1. */
int tv_command_open_program(const char *name);

/* Waits for one signal, and passes it on or reaps children. */
void tv_command_step(struct tv_command *command);

/*
 * Dies of the signal that killed the job, or of a Ctrl-C that came after the job had ended, and
 * otherwise returns. Call it last. A job that was never created is all zeros, and has no fate.
 */
void tv_command_share_fate(const struct tv_command *command);

/* Whether @pid descends from this process, which adopts the job's orphans. */
bool tv_command_includes(pid_t pid);

#endif
