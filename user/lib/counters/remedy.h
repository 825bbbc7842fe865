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

#endif
