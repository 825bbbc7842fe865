/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* How much of the job's use of one library was watched, so that zero never means "not watching". */
#ifndef TV_JOB_COVERAGE_H
#define TV_JOB_COVERAGE_H

#include "lib/counters/counters.h"
#include "lib/job/binaries.h"

#define TV_MAX_GAPS 10

struct tv_coverage {
	enum tv_domain domain;
	const char *method; /* NULL unless it is being watched */
	void *processes; /* in which a copy of the library was watched */
	size_t nr_processes;
	u64 missed;
	char gaps[TV_MAX_GAPS][sizeof(((struct tv_source *)0)->reason)];
	size_t nr_gaps;
	size_t nr_major_gaps; /* they come first, and push the minor ones out */
	bool has_more_gaps, has_more_major_gaps;
};

/* A process counts once, however many copies it loads and programs it executes. */
void tv_coverage_add_process(struct tv_coverage *coverage, pid_t pid);
bool tv_coverage_has_process(const struct tv_coverage *coverage, pid_t pid);
void tv_coverage_remove_process(struct tv_coverage *coverage, pid_t pid);

/* Notes once that @file, or for NULL the whole job, is not watched. */
void tv_coverage_gap(struct tv_coverage *coverage, const struct tv_binary *file,
		     const char *reason);

/* The same for a gap that is an aside, provided that some other copy is watched. */
void tv_coverage_minor_gap(struct tv_coverage *coverage, const struct tv_binary *file,
			   const char *reason);

/* Adds an unavailable source for each gap, and an active one unless the gaps were all there was. */
void tv_coverage_report(const struct tv_coverage *coverage, struct tv_counters *set);

#endif
