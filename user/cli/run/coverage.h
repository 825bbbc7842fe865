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
	bool has_watched; /* any copy of the library */
	u64 missed;
	char gaps[MAX_GAPS][sizeof(((struct tv_source *)0)->reason)];
	size_t nr_gaps;
	bool has_more_gaps;
};

/* Notes once that @file, or for NULL the whole job, is not watched. */
void coverage_gap(struct coverage *coverage, const struct file *file, const char *reason);

/* Adds an unavailable source for each gap, and an active one unless the gaps were all there was. */
void coverage_report(const struct coverage *coverage, struct tv_counters *set);

#endif
