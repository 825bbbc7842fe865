/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The events of a recording, which say where in each record its CPU, thread and time stand. */
#ifndef TV_PERFDATA_EVENTS_H
#define TV_PERFDATA_EVENTS_H

#include <linux/perf_event.h>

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

/* Returns NULL for an unknown @id. */
const struct tv_perf_id *tv_perf_find_id(struct tv_perf_events *events, u64 id);

/* Where a field is, from its struct tv_perf_offsets; 0 if it is absent or the record too short. */
static inline size_t tv_perf_place(const struct tv_bytes *record, bool is_sample, size_t offset)
{
	if (!offset || offset + 8 > record->size)
		return 0;
	return is_sample ? offset : record->size - offset;
}

/* For a record of the kernel's. Inline, so that little is left of it where @type is a constant. */
static inline __attribute__((always_inline)) struct tv_perf_origin
tv_perf_origin(struct tv_perf_events *events, u32 type, const struct tv_bytes *record)
{
	const bool is_sample = type == PERF_RECORD_SAMPLE;
	const struct tv_perf_offsets *offsets =
		is_sample ? &events->first.sample : &events->first.trailer;
	struct tv_perf_origin origin = { -1, -1, 0 };
	/* perf sees to it that the id has one place in the records of all events. */
	size_t at = tv_perf_place(record, is_sample, offsets->id);

	if (type == PERF_RECORD_LOST || type == PERF_RECORD_THROTTLE)
		at = type == PERF_RECORD_LOST ? 8 : 16; /* these have it even without a trailer */
	if (at && (events->mixed || !offsets->cpu || type == PERF_RECORD_LOST_SAMPLES)) {
		const struct tv_perf_id *id = tv_perf_find_id(events, tv_get64(record, at));

		if (id) {
			offsets = is_sample ? &id->layout.sample : &id->layout.trailer;
			origin.cpu = id->cpu;
		}
	}
	at = tv_perf_place(record, is_sample, offsets->time);
	if (at)
		origin.time = tv_get64(record, at);
	at = tv_perf_place(record, is_sample, offsets->tid);
	if (at)
		origin.tid = tv_get32(record, at + 4);
	at = tv_perf_place(record, is_sample, offsets->cpu);
	/* What perf writes in the kernel's name has zeros for a trailer, which is not CPU 0. */
	if (at && (origin.time || !offsets->time || is_sample || tv_get32(record, at)))
		origin.cpu = tv_get32(record, at);
	return origin;
}

#endif
