/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What is watching, so that a zero can be told from not watching. */
#ifndef TV_SOURCES_H
#define TV_SOURCES_H

#include <linux/atomic.h>

#include <tracevet/counters.h>

#define TV_REASON_SIZE 128

struct tv_source_state {
	const char *method, *hook;
	char reason[TV_REASON_SIZE]; /* empty while active */
	u64 missed;
	bool is_aside; /* nobody asked for it to be watched */
};

/* For the load path. @poll, if any, brings a copy of the state up to date, and may sleep. */
void tv_source_declare(enum tv_source_id id, const char *method, const char *hook,
		       void (*poll)(struct tv_source_state *state));
void tv_source_fail(enum tv_source_id id, const char *fmt, ...) __printf(2, 3);

/* Safe in NMI. */
void tv_source_miss(enum tv_source_id id);

void tv_source_read(enum tv_source_id id, struct tv_source_state *state);

#endif
