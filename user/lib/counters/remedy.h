/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What to do about a counter, given its PMU, its kind of recorder and the buffers that it had. */
#ifndef TV_COUNTERS_REMEDY_H
#define TV_COUNTERS_REMEDY_H

#include "lib/counters/counters.h"

#define TV_REMEDY_SIZE 640

/* Returns whole sentences in @text, or NULL if @row needs none of its own. @set is merged. */
const char *tv_remedy_for(const struct tv_counters *set, const struct tv_counter *row,
			  char text[static TV_REMEDY_SIZE]);

#endif
