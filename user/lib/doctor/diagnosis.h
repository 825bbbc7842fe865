/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Why a host cannot trace and what to do about it, from its description alone. */
#ifndef TV_DOCTOR_DIAGNOSIS_H
#define TV_DOCTOR_DIAGNOSIS_H

#include "lib/doctor/perf_sizes.h"
#include "lib/host/host.h"

/* A trace each, and the few checks of the host as a whole. */
#define TV_MAX_CHECKS (TV_HOST_MAX_TRACES + 16)

#define TV_CHECK_PERMISSION "permission"

struct tv_check {
	const char *name;
	const char *cause; /* a fixed word for why it failed, or NULL if it passed */
	bool blocking; /* it is a reason why the host cannot trace */
	const struct tv_host_trace *trace; /* the one that it is about, if any */
	const char *absent_pmu; /* how the name would begin, if it failed for want of a PMU */
	char text[1024]; /* what was found */
	/* The fix: a sentence that leads up to a command, and what that gives away or NULL. */
	char advice[384];
	const char *cost;
	char command[TV_HOST_CPUS_SIZE + 64];
};

struct tv_diagnosis {
	const struct tv_host *host;
	u64 aux_needed;
	bool can_trace;
	bool works[TV_NR_TRACERS];
	s64 aux_largest, aux_per_cpu; /* bytes or TV_UNLIMITED, by both the limits and the trial */
	struct tv_perf_sizes sizes; /* what the job maps: perf's default, or with @aux_needed */
	u32 errata; /* a bit for each enum tv_pt_erratum */
	struct tv_check checks[TV_MAX_CHECKS];
	unsigned int nr_checks;
};

/*
 * @aux_needed is the AUX buffer that the job must have on each CPU, or 0 for perf's default. @host
 * must outlive @d.
 */
void tv_diagnose(struct tv_diagnosis *d, const struct tv_host *host, u64 aux_needed);

/* "Intel PT", and so on. */
const char *tv_tracer_title(enum tv_tracer tracer);

#endif
