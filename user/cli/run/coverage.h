/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* How much of the job's use of one library was watched, so that zero never means "not watching". */
#ifndef TV_CLI_RUN_COVERAGE_H
#define TV_CLI_RUN_COVERAGE_H

#include "cli/run/files.h"
#include "lib/counters/counters.h"

#define MAX_GAPS 10

struct coverage {
	enum tv_domain domain;
	const char *method; /* NULL unless it is being watched */
	void *processes; /* in which a copy of the library was watched */
	size_t nr_processes;
	u64 missed;
	char gaps[MAX_GAPS][sizeof(((struct tv_source *)0)->reason)];
	size_t nr_gaps;
	size_t nr_major_gaps; /* they come first, and push the minor ones out */
	bool has_more_gaps, has_more_major_gaps;
};

/* A process counts once, however many copies it loads and programs it executes. */
void coverage_add_process(struct coverage *coverage, pid_t pid);
bool coverage_has_process(const struct coverage *coverage, pid_t pid);
void coverage_remove_process(struct coverage *coverage, pid_t pid);

/* Notes once that @file, or for NULL the whole job, is not watched. */
void coverage_gap(struct coverage *coverage, const struct file *file, const char *reason);

/* The same for a gap that is an aside, provided that some other copy is watched. */
void coverage_minor_gap(struct coverage *coverage, const struct file *file, const char *reason);

/* Adds an unavailable source for each gap, and an active one unless the gaps were all there was. */
void coverage_report(const struct coverage *coverage, struct tv_counters *set);

#endif
