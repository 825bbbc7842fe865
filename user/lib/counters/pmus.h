/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Whether each of a host's tracing PMUs can trace, as lib/doctor/survey.h finds it, and its file. */
#ifndef TV_COUNTERS_PMUS_H
#define TV_COUNTERS_PMUS_H

#include <stdio.h>

#include <tracevet/counters.h>

#include "lib/base/error.h"

#define TV_PMUS_FILE "pmus"
#define TV_MAX_PMUS 16

/* A PMU is in the last of these states that any of its core types is in. */
enum tv_pmu_state {
	TV_PMU_ABSENT,
	TV_PMU_FAILS,
	TV_PMU_UNTRIED,
	TV_PMU_TRACES,
	TV_NR_PMU_STATES,
};

struct tv_pmu {
	char name[TV_PMU_SIZE];
	enum tv_pmu_state state;
	char cause_id[32]; /* doctor's; empty if it traces */
};

/* All zeros is a host that has not been examined. */
struct tv_pmus {
	u64 stamp; /* the tv_host_stamp() for which this holds */
	u64 due_ms; /* on tv_clock_ms(), when to examine the host again */
	u64 retry_ms; /* the wait after the last trial, if that left a PMU not known to trace */
	struct tv_pmu list[TV_MAX_PMUS];
	unsigned int count;
};

void tv_pmus_write(FILE *out, const struct tv_pmus *pmus);

/* On failure @pmus is all zeros. */
int tv_pmus_load(struct tv_pmus *pmus, const char *path, struct tv_error *err);

#endif
