/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The events of a recording, which say where in each record its CPU, thread and time stand. */
#ifndef TV_PERFDATA_ATTRS_H
#define TV_PERFDATA_ATTRS_H

#include <linux/perf_event.h>

#include "lib/perfdata/bytes.h"

/* Offsets from the start of a sample, or back from the end of another record; 0 if absent. */
struct tv_perf_offsets {
	u8 tid, time, id, cpu;
};

struct tv_perf_layout {
	struct tv_perf_offsets sample, trailer;
	u8 min_sample_size;
	bool overwrite; /* the event's ring keeps only the newest records */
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
	u64 sample_types, regs_user, regs_intr; /* of all events together */
	bool overwrite, follows_exec, reports_exit, counts_lost; /* of any event */

	/* Of the first event that takes samples: so many a second, or one in so many; else 0. */
	u64 sample_rate;
	bool by_frequency;

	u32 aux_watermark;
	struct {
		u32 type;
		u64 config;
	} pmus[8]; /* the first event of each PMU that has no fixed type */

	void *ids; /* a tsearch() tree of struct tv_perf_id */
	unsigned int nr_ids;
	bool lacks_ids; /* the tree does not have them all */
	const struct tv_perf_id *recent_ids[256]; /* a cache before it */
};

/* -1, -1 and 0 where the record does not say. */
struct tv_perf_origin {
	s32 cpu, tid;
	u64 time;
	const struct tv_perf_layout *layout;
	bool stray; /* its id is that of no event */
};

/* Returns the layout of a struct perf_event_attr, for tv_perf_add_ids(). */
struct tv_perf_layout tv_perf_add_event(struct tv_perf_events *events, const struct tv_bytes *attr);
/* The bytes of a list of ids past which nothing more would be learned. */
size_t tv_perf_ids_wanted(const struct tv_perf_events *events);
void tv_perf_add_ids(struct tv_perf_events *events, const struct tv_perf_layout *layout,
		     const struct tv_bytes *ids);

/* Takes the CPU of each id from an ID_INDEX record, and returns how many rings it names. */
u64 tv_perf_index_ids(struct tv_perf_events *events, const struct tv_bytes *record);

/* The config of the first event on a PMU, or 0. */
u64 tv_perf_config_of(const struct tv_perf_events *events, u64 pmu_type);

void tv_perf_events_free(struct tv_perf_events *events);

/* Returns NULL for an unknown @id. */
struct tv_perf_id *tv_perf_search_id(const struct tv_perf_events *events, u64 id);

static inline const struct tv_perf_id *tv_perf_find_id(struct tv_perf_events *events, u64 id)
{
	const struct tv_perf_id **recent = &events->recent_ids[id % ARRAY_SIZE(events->recent_ids)];

	if (!*recent || (*recent)->id != id)
		*recent = tv_perf_search_id(events, id);
	return *recent;
}

/* Where a field is, from its struct tv_perf_offsets; 0 if it is absent or the record too short. */
static inline size_t tv_perf_place(const struct tv_bytes *record, bool is_sample, size_t offset)
{
	if (!offset || offset + 8 > record->size)
		return 0;
	return is_sample ? offset : record->size - offset;
}

/* Whether it takes a record's id to tell its event or its CPU. */
static inline bool tv_perf_needs_id(const struct tv_perf_events *events, u32 type)
{
	const struct tv_perf_offsets *offsets =
		type == PERF_RECORD_SAMPLE ? &events->first.sample : &events->first.trailer;

	if (type == PERF_RECORD_LOST || type == PERF_RECORD_THROTTLE)
		return true;
	return offsets->id &&
	       (events->count > 1 || !offsets->cpu || type == PERF_RECORD_LOST_SAMPLES);
}

/*
 * For a record of the kernel's, whose layout is that of the @first event unless its id is among
 * @events, which may be NULL. Inline, so that little is left of it where @type is a constant.
 */
static inline __attribute__((always_inline)) struct tv_perf_origin
tv_perf_origin_in(struct tv_perf_events *events, const struct tv_perf_layout *first, u32 type,
		  const struct tv_bytes *record)
{
	const bool is_sample = type == PERF_RECORD_SAMPLE;
	const struct tv_perf_offsets *offsets = is_sample ? &first->sample : &first->trailer;
	struct tv_perf_origin origin = { .cpu = -1, .tid = -1, .layout = first };
	/* perf sees to it that the id has one place in the records of all events. */
	size_t at = tv_perf_place(record, is_sample, offsets->id);

	if (type == PERF_RECORD_LOST || type == PERF_RECORD_THROTTLE)
		at = type == PERF_RECORD_LOST ? 8 : 16; /* these have it even without a trailer */
	if (at && events) {
		const u64 number = tv_get64(record, at);
		const struct tv_perf_id *id = tv_perf_find_id(events, number);

		if (id) {
			offsets = is_sample ? &id->layout.sample : &id->layout.trailer;
			origin.cpu = id->cpu;
			origin.layout = &id->layout;
		} else {
			/* perf gives a lone event all records, and the first event those of id 0. */
			origin.stray = number && events->count > 1 && !events->lacks_ids;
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

static inline struct tv_perf_origin tv_perf_origin(struct tv_perf_events *events, u32 type,
						   const struct tv_bytes *record)
{
	return tv_perf_origin_in(tv_perf_needs_id(events, type) ? events : NULL, &events->first,
				 type, record);
}

#endif
