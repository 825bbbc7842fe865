/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a counter means on the PMU that it was counted on. */
#ifndef TV_COUNTERS_MEANING_H
#define TV_COUNTERS_MEANING_H

#include <tracevet/counters.h>

enum tv_effect {
	TV_HARMLESS, /* no finding */
	TV_LOSES, /* data is gone, and nothing tells how much */
	TV_STOPS, /* tracing is off until the recorder has made room */
};

/* The texts are whole sentences, or NULL for an unknown code. */
struct tv_meaning {
	enum tv_effect effect;
	const char *text, *advice;
};

/* @pmu is empty where it is not known. */
struct tv_meaning tv_meaning_of(enum tv_domain domain, u32 code, const char *pmu);

#endif
