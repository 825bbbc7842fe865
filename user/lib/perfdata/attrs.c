// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <search.h>
#include <stdlib.h>
#include <sys/param.h>

#include "lib/perfdata/attrs.h"

/* Ids serve only to find a record's CPU, so past this limit records are counted without one. */
#define MAX_IDS (1 << 18)

#define ATTR(field) offsetof(struct perf_event_attr, field)
#define ATTR_FLAGS (ATTR(read_format) + sizeof(u64))
#define FORMAT_LOST (1 << 4) /* PERF_FORMAT_LOST, since Linux 6.0 */

/* Bits of an attr's flags. */
enum {
	MMAP_BIT = 8,
	COMM_BIT = 9,
	FREQ_BIT = 10,
	ENABLE_ON_EXEC_BIT = 12,
	TASK_BIT = 13,
	SAMPLE_ID_ALL_BIT = 18,
	WRITE_BACKWARD_BIT = 27,
};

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

/* Each of these takes at least a u64 of a sample. */
static u8 min_sample_size(u64 sample_type)
{
	const u64 fields = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			   PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |
			   PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD;

	return sizeof(struct perf_event_header) + 8 * __builtin_popcountll(sample_type & fields);
}

static void note_pmu(struct tv_perf_events *events, u32 type, u64 config)
{
	for (size_t i = 0; i < ARRAY_SIZE(events->pmus) && events->pmus[i].type != type; i++) {
		if (events->pmus[i].type)
			continue;
		events->pmus[i].type = type;
		events->pmus[i].config = config;
		return;
	}
}

u64 tv_perf_config_of(const struct tv_perf_events *events, u64 pmu_type)
{
	for (size_t i = 0; i < ARRAY_SIZE(events->pmus); i++) {
		if (events->pmus[i].type == pmu_type)
			return events->pmus[i].config;
	}
	return 0;
}

static void note_purpose(struct tv_perf_events *events, const struct tv_bytes *attr)
{
	const u32 type = tv_get32(attr, ATTR(type));
	const u64 config = tv_get64(attr, ATTR(config));

	events->follows_exec |= has_flag(attr, ENABLE_ON_EXEC_BIT);
	events->reports_exit |=
		has_flag(attr, TASK_BIT) || has_flag(attr, COMM_BIT) || has_flag(attr, MMAP_BIT);
	events->counts_lost |= (tv_get64(attr, ATTR(read_format)) & FORMAT_LOST) != 0;
	events->aux_watermark = MAX(events->aux_watermark, tv_get32(attr, ATTR(aux_watermark)));
	if (type >= PERF_TYPE_MAX)
		note_pmu(events, type, config);
	if (!events->sample_rate && (type != PERF_TYPE_SOFTWARE || config != PERF_COUNT_SW_DUMMY)) {
		events->sample_rate = tv_get64(attr, ATTR(sample_period));
		events->by_frequency = has_flag(attr, FREQ_BIT);
	}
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
		min_sample_size(sample_type),
		has_flag(attr, WRITE_BACKWARD_BIT),
	};

	if (!events->count++)
		events->first = layout;
	note_purpose(events, attr);
	events->overwrite |= layout.overwrite;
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

struct tv_perf_id *tv_perf_search_id(const struct tv_perf_events *events, u64 id)
{
	struct tv_perf_id *const *node =
		tfind(&(struct tv_perf_id){ .id = id }, &events->ids, compare_ids);

	return node ? *node : NULL;
}

size_t tv_perf_ids_wanted(const struct tv_perf_events *events)
{
	return 8 * (MAX_IDS + 1 - events->nr_ids);
}

void tv_perf_add_ids(struct tv_perf_events *events, const struct tv_perf_layout *layout,
		     const struct tv_bytes *ids)
{
	events->lacks_ids |= !ids->size;
	for (size_t offset = 0; offset + 8 <= ids->size; offset += 8) {
		struct tv_perf_id *id = events->nr_ids < MAX_IDS ? malloc(sizeof(*id)) : NULL;
		struct tv_perf_id **node;

		if (!id) {
			events->lacks_ids = true;
			return;
		}
		*id = (struct tv_perf_id){ tv_get64(ids, offset), *layout, -1 };
		node = tsearch(id, &events->ids, compare_ids);
		if (!node || *node != id)
			free(id);
		events->nr_ids++;
	}
}

/* After a count come entries of four u64: id, ring, CPU and thread. */
u64 tv_perf_index_ids(struct tv_perf_events *events, const struct tv_bytes *record)
{
	u64 count = tv_get64(record, 8), nr_rings = 0;

	for (size_t offset = 16; count && offset + 32 <= record->size; count--, offset += 32) {
		struct tv_perf_id *id = tv_perf_search_id(events, tv_get64(record, offset));

		if (id)
			id->cpu = tv_get64(record, offset + 16);
		nr_rings = MAX(nr_rings, tv_get64(record, offset + 8) + 1);
	}
	return nr_rings;
}

void tv_perf_events_free(struct tv_perf_events *events)
{
	tdestroy(events->ids, free);
	events->ids = NULL;
	memset(events->recent_ids, 0, sizeof(events->recent_ids));
}
