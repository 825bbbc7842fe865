/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Counts the errors of libipt and of the CUDA runtime, as the job's processes load them. */
#ifndef TV_JOB_LIBRARIES_H
#define TV_JOB_LIBRARIES_H

#include "lib/job/audit.h"
#include "lib/job/coverage.h"
#include "lib/job/prober.h"

#define TV_MAX_PROGRAMS 256
#define TV_NR_PROGRAMS (TV_MAX_PROGRAMS + 1) /* the last is TV_OTHER */

struct tv_libraries {
	struct tv_binaries files;
	struct tv_coverage ipt, cuda;
	const struct tv_prober *prober;

	struct tv_program programs[TV_NR_PROGRAMS];
	size_t nr_programs;
	int counts[TV_NR_PROGRAMS]; /* each program's shared memory, or -1 */
};

/* Returns whether any of what is @wanted can be watched. If there is an @obstacle, none can. */
bool tv_libraries_open(struct tv_libraries *libs, unsigned int wanted, const char *obstacle);

/* Answers @pid's request, which came with @fd. Returns the descriptor to send back, or -1. */
int tv_libraries_answer(struct tv_libraries *libs, pid_t pid, struct tv_audit_message *message,
			struct tv_binary *file, int fd);

/* Probes @file in @pid, which is about to execute it as @name, if no shim will. Returns if it did. */
bool tv_libraries_probe_static(struct tv_libraries *libs, pid_t pid, const char *name,
			       struct tv_binary *file, int fd);

/* Why a copy that could have been watched was not, or not to its end. */
enum tv_miss {
	TV_MISS_NO_SHIM,
	TV_MISS_UNSENT,
	TV_MISS_LEFT_RUNNING,
};

/* Whether a process that has @file and no shim would leave a gap; and notes that gap. */
bool tv_libraries_are_in(const struct tv_binary *file);
void tv_libraries_missed(struct tv_libraries *libs, const struct tv_binary *file,
			 enum tv_miss miss);

/* Notes a gap for each copy that @pid holds, now that the command has ended. */
void tv_libraries_left_running(struct tv_libraries *libs, pid_t pid);

/*
 * Adds an unavailable source for a place where a copy may or may not have run. It is an aside if
 * each library that was asked for has been watched elsewhere.
 */
void tv_libraries_report_doubt(const struct tv_libraries *libs, struct tv_counters *set,
			       const char *name, const char *fmt, ...) __printf(4, 5);

/* Adds the rows and sources. */
int tv_libraries_read(struct tv_libraries *libs, struct tv_counters *set, struct tv_error *err);
void tv_libraries_close(const struct tv_libraries *libs);

#endif
