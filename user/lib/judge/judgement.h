/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The one rule by which `run`, `errors --check` and `scan` pass or fail. A pass has to be earned:
 * all that was asked for was watched, and what it lost is tolerated.
 */
#ifndef TV_JUDGE_JUDGEMENT_H
#define TV_JUDGE_JUDGEMENT_H

#include "lib/counters/counters.h"
#include "lib/judge/verdict.h"

/* These are the exit statuses. */
enum tv_outcome {
	TV_PASS,
	TV_FINDING,
	TV_CANNOT_TELL,
};

/* All zeros, but for the terms, to begin with. */
struct tv_judgement {
	struct tv_tolerance tolerance;
	bool allow_unwatched;

	/* The first of each, as a clause, or empty. */
	struct tv_error finding;
	struct tv_error failure; /* something that should have been readable was not */
	struct tv_error gap; /* something went unwatched */
	bool has_tolerated;
};

/* Returns whether @causes pass. @where names them in a finding, and may be NULL. */
bool tv_judge_causes(struct tv_judgement *judgement, const struct tv_causes *causes,
		     const char *where);

/* Judges the counts of @set that are not @accounted for, and how fully they were watched. */
void tv_judge_counters(struct tv_judgement *judgement, const struct tv_counters *set,
		       tv_counter_mask accounted);

/* Keeps the first text given for @first, which is one of a judgement's three. */
void tv_judge_note(struct tv_error *first, const char *fmt, ...) __printf(2, 3);

/* A finding stands whatever else went unwatched. */
enum tv_outcome tv_judgement_outcome(const struct tv_judgement *judgement);

/* Why it is no pass, or NULL. */
const char *tv_judgement_reason(const struct tv_judgement *judgement);

#endif
