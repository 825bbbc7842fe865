// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <search.h>
#include <stdlib.h>

#include "lib/perfdata/events.h"

/* Ids serve only to find a record's CPU, so past this limit records are counted without one. */
#define MAX_IDS (1 << 18)

#define ATTR(field) offsetof(struct perf_event_attr, field)
#define ATTR_FLAGS (ATTR(read_format) + sizeof(u64))
#define SAMPLE_ID_ALL_BIT 18

/* Gives the offset of each of the @fields, all of 8 bytes, that @sample_type selects. */
static struct tv_perf_offsets lay_out(u64 sample_type, const u64 *fields)
{
	struct tv_perf_offsets offsets = {};
	u8 offset = 8;

	for (; *fields; fields++) {
		const u64 field = *fields & sample_type;

		if (field == PERF_SAMPLE_TID)
			offsets.tid = offset;
		else if (field == PERF_SAMPLE_TIME)
			offsets.time = offset;
		else if (field == PERF_SAMPLE_CPU)
			offsets.cpu = offset;
		else if (field & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID) && !offsets.id)
			offsets.id = offset;
		offset += field ? 8 : 0;
	}
	return offsets;
}

/* A big-endian compiler fills a bit field from the top. */
static bool has_flag(const struct tv_bytes *attr, unsigned int bit)
{
	const bool big_endian = attr->swapped == (BYTE_ORDER == LITTLE_ENDIAN);

	return tv_get64(attr, ATTR_FLAGS) >> (big_endian ? 63 - bit : bit) & 1;
}

struct tv_perf_layout tv_perf_add_event(struct tv_perf_events *events, const struct tv_bytes *attr)
{
	static const u64 sample[] = {
		PERF_SAMPLE_IDENTIFIER, PERF_SAMPLE_IP,	  PERF_SAMPLE_TID,
		PERF_SAMPLE_TIME,	PERF_SAMPLE_ADDR, PERF_SAMPLE_ID,
		PERF_SAMPLE_STREAM_ID,	PERF_SAMPLE_CPU,  0,
	};
	static const u64 trailer_backwards[] = {
		PERF_SAMPLE_IDENTIFIER,
		PERF_SAMPLE_CPU,
		PERF_SAMPLE_STREAM_ID,
		PERF_SAMPLE_ID,
		PERF_SAMPLE_TIME,
		PERF_SAMPLE_TID,
		0,
	};
	const u64 sample_type = tv_get64(attr, ATTR(sample_type));
	const struct tv_perf_layout layout = {
		lay_out(sample_type, sample),
		lay_out(has_flag(attr, SAMPLE_ID_ALL_BIT) ? sample_type : 0, trailer_backwards),
	};

	if (!events->count++)
		events->first = layout;
	events->mixed |= memcmp(&layout, &events->first, sizeof(layout)) != 0;
	events->sample_types |= sample_type;
	if (sample_type & PERF_SAMPLE_REGS_USER)
		events->regs_user |= tv_get64(attr, ATTR(sample_regs_user));
	if (sample_type & PERF_SAMPLE_REGS_INTR)
		events->regs_intr |= tv_get64(attr, ATTR(sample_regs_intr));
	return layout;
}

static int compare_ids(const void *a, const void *b)
{
	const struct tv_perf_id *x = a, *y = b;

	return (x->id > y->id) - (x->id < y->id);
}

static struct tv_perf_id *find_id(const struct tv_perf_events *events, u64 id)
{
	struct tv_perf_id *const *node =
		tfind(&(struct tv_perf_id){ .id = id }, &events->ids, compare_ids);

	return node ? *node : NULL;
}

void tv_perf_add_ids(struct tv_perf_events *events, const struct tv_perf_layout *layout,
		     const struct tv_bytes *ids)
{
	for (size_t offset = 0; offset + 8 <= ids->size && events->nr_ids < MAX_IDS; offset += 8) {
		struct tv_perf_id *id = malloc(sizeof(*id)), **node;

		if (!id)
			return;
		*id = (struct tv_perf_id){ tv_get64(ids, offset), *layout, -1 };
		node = tsearch(id, &events->ids, compare_ids);
		if (!node || *node != id)
			free(id);
		events->nr_ids++;
	}
}

/* After a count come entries of four u64: id, ring, CPU and thread. */
void tv_perf_index_ids(struct tv_perf_events *events, const struct tv_bytes *record)
{
	u64 count = tv_get64(record, 8);

	for (size_t offset = 16; count && offset + 32 <= record->size; count--, offset += 32) {
		struct tv_perf_id *id = find_id(events, tv_get64(record, offset));

		if (id)
			id->cpu = tv_get64(record, offset + 16);
	}
}

void tv_perf_events_free(struct tv_perf_events *events)
{
	tdestroy(events->ids, free);
	events->ids = NULL;
	events->last_id = NULL;
}

const struct tv_perf_id *tv_perf_find_id(struct tv_perf_events *events, u64 id)
{
	if (!events->last_id || events->last_id->id != id)
		events->last_id = find_id(events, id);
	return events->last_id;
}
