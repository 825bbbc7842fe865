/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The events of a recording, which say where in each record its CPU, thread and time stand. */
#ifndef TV_PERFDATA_EVENTS_H
#define TV_PERFDATA_EVENTS_H

#include "lib/perfdata/bytes.h"

/* Offsets from the start of a sample, or back from the end of another record; 0 if absent. */
struct tv_perf_offsets {
	u8 tid, time, id, cpu;
};

struct tv_perf_layout {
	struct tv_perf_offsets sample, trailer;
};

struct tv_perf_id {
	u64 id;
	struct tv_perf_layout layout;
	s32 cpu;
};

/* All zeros is the empty set. */
struct tv_perf_events {
	u64 count;
	struct tv_perf_layout first;
	bool mixed; /* some layout differs from the first */
	u64 sample_types, regs_user, regs_intr; /* of all events together */
	void *ids; /* a tsearch() tree of struct tv_perf_id */
	unsigned int nr_ids;
	const struct tv_perf_id *last_id;
};

/* -1, -1 and 0 where the record does not say. */
struct tv_perf_origin {
	s32 cpu, tid;
	u64 time;
};

/* Returns the layout of a struct perf_event_attr, for tv_perf_add_ids(). */
struct tv_perf_layout tv_perf_add_event(struct tv_perf_events *events, const struct tv_bytes *attr);
void tv_perf_add_ids(struct tv_perf_events *events, const struct tv_perf_layout *layout,
		     const struct tv_bytes *ids);

/* Takes the CPU of each id from an ID_INDEX record. */
void tv_perf_index_ids(struct tv_perf_events *events, const struct tv_bytes *record);

void tv_perf_events_free(struct tv_perf_events *events);

/* For a record of the kernel's, of this @type. */
struct tv_perf_origin tv_perf_origin(struct tv_perf_events *events, u32 type,
				     const struct tv_bytes *record);

#endif
