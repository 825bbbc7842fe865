/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What to do about a counter, given its PMU, its kind of recorder and the buffers that it had. */
#ifndef TV_COUNTERS_REMEDY_H
#define TV_COUNTERS_REMEDY_H

#include "lib/counters/buffers.h"
#include "lib/counters/counters.h"

struct tv_remedy {
	char text[640]; /* whole sentences, or empty if the row needs none of its own */
	char sysctl[TV_SYSCTL_SIZE]; /* what lets an ordinary user follow them, or empty */
};

/* @row is one of the merged @set. */
struct tv_remedy tv_remedy_for(const struct tv_counters *set, const struct tv_counter *row);

/* Failed opens are no finding, but they may explain why a job did not record. */
enum tv_shown_opens {
	TV_OPENS_NONE,
	TV_OPENS_REFUSED, /* with advice, and without those that perf fails on purpose */
	TV_OPENS_AS_CAUSE, /* all, with advice */
	TV_OPENS_ALL,
};

bool tv_row_is_shown(const struct tv_counter *row, enum tv_shown_opens opens);

/* A walk over the advice that a set calls for. The caller sets the first three. */
struct tv_remedies {
	const struct tv_counters *set;
	enum tv_shown_opens opens;
	tv_counter_mask advised; /* counters that have had their advice already */

	const struct tv_counter *row;
	struct tv_remedy remedy;
};

/* Moves on to the next row that has advice of its own, if there is one. */
bool tv_next_remedy(struct tv_remedies *remedies);

#endif
