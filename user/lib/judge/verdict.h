/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A recording is clean when there is trace in it, all of it was read, and nothing in it says
 * otherwise. Whatever stands in the way of that is a cause, and the gravest cause gives the verdict.
 */
#ifndef TV_JUDGE_VERDICT_H
#define TV_JUDGE_VERDICT_H

#include "lib/counters/counters.h"

/* The gravest comes last. */
enum tv_verdict {
	TV_CLEAN,
	TV_EMPTY,
	TV_LOSSY,
	TV_DAMAGED,
	TV_NR_VERDICTS
};

/* The gravest comes first. */
enum tv_cause_kind {
#define TV_CAUSE(id, ...) TV_CAUSE_##id,
#include "lib/judge/causes.def"
#undef TV_CAUSE
	TV_NR_CAUSE_KINDS
};

/* perf's decoder errors are 1 to 11, and 0 stands for any other. */
#define TV_NR_ITRACE_CODES 12

#define TV_CUDA_CODES_END 1024

struct tv_cause {
	enum tv_cause_kind kind;
	enum tv_verdict verdict;
	const char *name;
	char letter; /* on the strip, or 0 */
	/* The counter that stands for it; the domain is TV_NR_DOMAINS if there is none. */
	enum tv_domain domain;
	u32 code;
	u64 count;
	/* Of the time for TV_CAUSE_TRUNCATED, and otherwise of the samples; or TV_SHARE_UNKNOWN. */
	double share;
	const char *meaning;
	char advice[640];
};

struct tv_causes {
	struct tv_cause cause[TV_NR_CAUSE_KINDS + TV_NR_ITRACE_CODES];
	unsigned int count;
};

/* @each, which this declares, visits each of @causes. */
#define tv_for_each_cause(each, causes)                            \
	for (typeof (&(causes)->cause[0])(each) = (causes)->cause; \
	     (each) < (causes)->cause + (causes)->count; (each)++)

const char *tv_verdict_name(enum tv_verdict verdict);
const char *tv_cause_name(enum tv_cause_kind kind);
enum tv_verdict tv_cause_verdict(enum tv_cause_kind kind);
char tv_cause_letter(enum tv_cause_kind kind);

/* The kind of loss that a counter stands for, or TV_NR_CAUSE_KINDS. */
enum tv_cause_kind tv_loss_kind(enum tv_domain domain, u32 code);

/* Adds a cause with its texts for @pmu and no share. @code is for TV_CAUSE_ITRACE. */
struct tv_cause *tv_causes_add(struct tv_causes *causes, enum tv_cause_kind kind, u32 code,
			       const char *pmu, u64 count);

/* Takes out the cause of that kind, if there is one. */
void tv_causes_drop(struct tv_causes *causes, enum tv_cause_kind kind);

bool tv_causes_have(const struct tv_causes *causes, enum tv_verdict verdict);
enum tv_verdict tv_causes_verdict(const struct tv_causes *causes);

/* The share that was lost in all, or TV_SHARE_UNKNOWN. */
double tv_causes_loss(const struct tv_causes *causes);

/* Adds to the module's counters what only a scan can know. */
int tv_causes_report(const struct tv_causes *causes, struct tv_error *err);

/* The loss that a user will put up with. All zeros is none. */
struct tv_tolerance {
	double max_loss;
	u32 ignored_kinds, ignored_itrace_codes; /* a bit for each */
	u64 ignored_cuda_codes[TV_CUDA_CODES_END / 64];
};

/* These take what --max-loss and --ignore do: "0.5%", and names with commas between them. */
int tv_tolerate_share(struct tv_tolerance *tolerance, const char *text, struct tv_error *err);
int tv_tolerate_names(struct tv_tolerance *tolerance, const char *names, struct tv_error *err);

bool tv_ignores_cuda(const struct tv_tolerance *tolerance, u32 code);

/* Returns a cause that is not tolerated, or NULL for a pass. */
const struct tv_cause *tv_causes_objection(const struct tv_causes *causes,
					   const struct tv_tolerance *tolerance);

#endif
