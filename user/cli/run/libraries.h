/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Counts the errors of libipt and of the CUDA runtime, as the job's processes load them. */
#ifndef TV_CLI_RUN_LIBRARIES_H
#define TV_CLI_RUN_LIBRARIES_H

#include "cli/run/coverage.h"
#include "lib/job/audit.h"
#include "lib/job/prober.h"

#define NR_PROGRAMS (TV_MAX_PROGRAMS + 1) /* the last is TV_OTHER */

struct libraries {
	struct files files;
	struct coverage ipt, cuda;
	const struct tv_prober *prober;

	struct tv_program programs[NR_PROGRAMS];
	size_t nr_programs;
	int counts[NR_PROGRAMS]; /* each program's shared memory, or -1 */
};

/* Returns whether any of what is @wanted can be watched. If there is an @obstacle, none can. */
bool libraries_open(struct libraries *libs, unsigned int wanted, const char *obstacle);

/* Answers @pid's request, which came with @fd. Returns the descriptor to send back, or -1. */
int libraries_answer(struct libraries *libs, pid_t pid, struct tv_audit_message *message,
		     struct file *file, int fd);

/* Probes @file in @pid, which is about to execute it as @name, if no shim will. Returns if it did. */
bool libraries_probe_static(struct libraries *libs, pid_t pid, const char *name, struct file *file,
			    int fd);

/* Why a copy that could have been watched was not, or not to its end. */
enum miss {
	MISS_NO_SHIM,
	MISS_UNSENT,
	MISS_LEFT_RUNNING,
};

/* Whether a process that has @file and no shim would leave a gap; and notes that gap. */
bool libraries_are_in(const struct file *file);
void libraries_missed(struct libraries *libs, const struct file *file, enum miss miss);

/* Notes a gap for each copy that @pid holds, now that the command has ended. */
void libraries_left_running(struct libraries *libs, pid_t pid);

/*
 * Adds an unavailable source for a place where a copy may or may not have run. It is an aside if
 * each library that was asked for has been watched elsewhere.
 */
void libraries_report_doubt(const struct libraries *libs, struct tv_counters *set, const char *name,
			    const char *fmt, ...) __printf(4, 5);

/* Adds the rows and sources. */
int libraries_read(struct libraries *libs, struct tv_counters *set, struct tv_error *err);
void libraries_close(const struct libraries *libs);

#endif
