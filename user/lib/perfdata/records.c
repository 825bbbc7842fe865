// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/perf_event.h>
#include <sys/param.h>

#include "lib/perfdata/features.h"
#include "lib/perfdata/inflate.h"
#include "lib/perfdata/perfdata.h"

#define HEADER_SIZE sizeof(struct perf_event_header)

/* Types that are yet to come are passed over, if they are near those of today. */
#define NR_TYPES 128

/* Of the records whose fields are read. */
static const u8 min_sizes[NR_TYPES] = {
	[PERF_RECORD_LOST] = 24,	 [PERF_RECORD_LOST_SAMPLES] = 16,
	[PERF_RECORD_AUX] = 32,		 [TV_RECORD_ATTR] = HEADER_SIZE + PERF_ATTR_SIZE_VER0,
	[TV_RECORD_TRACING_DATA] = 12,	 [TV_RECORD_AUXTRACE_INFO] = 12,
	[TV_RECORD_AUXTRACE] = 44,	 [TV_RECORD_COMPRESSED2] = 16,
	[TV_RECORD_AUXTRACE_ERROR] = 40,
};

/* Fills in @record from the header at @start, and returns whether it can be one. */
static inline bool parse_header(struct tv_perf_record *record, const u8 *start, bool swapped)
{
	const struct tv_bytes header = { start, HEADER_SIZE, swapped };
	const u32 type = tv_get32(&header, 0);
	size_t size = tv_get16(&header, 6);

	record->type = type;
	record->misc = tv_get16(&header, 4);
	record->payload_size = 0;
	/* simpleperf's own records keep the upper half of their size there. */
	if (type - TV_RECORD_SIMPLEPERF < NR_TYPES)
		size |= (size_t)record->misc << 16;
	record->bytes = (struct tv_bytes){ start, size, swapped };
	if (size < HEADER_SIZE)
		return false;
	return type < NR_TYPES ? type && size >= min_sizes[type] :
				 type - TV_RECORD_SIMPLEPERF < NR_TYPES;
}

bool tv_perf_could_be_record(const u8 *header, bool swapped)
{
	struct tv_perf_record record;

	return parse_header(&record, header, swapped);
}

/* perf puts the data after the record, and older releases of simpleperf put it inside. */
static u64 tracing_data_outside(const struct tv_bytes *record)
{
	const u32 size = tv_get32(record, HEADER_SIZE);

	return tv_bytes_hold(record, HEADER_SIZE + sizeof(size), size) ? 0 : size;
}

static bool is_compressed(u32 type)
{
	return type == TV_RECORD_COMPRESSED || type == TV_RECORD_COMPRESSED2;
}

static bool has_payload(u32 type)
{
	return type == TV_RECORD_AUXTRACE || type == TV_RECORD_TRACING_DATA;
}

/* Returns false when it takes another compressed record to go on, or at damage. */
static bool next_unpacked(struct tv_perf_reader *reader, struct tv_perf_record *record)
{
	struct tv_perf_inflater *inflater = reader->inflater;
	const u8 *start;

	if (tv_perf_inflate(inflater, HEADER_SIZE, &start) >= HEADER_SIZE) {
		if (!parse_header(record, start, reader->info->swapped) ||
		    record->bytes.size > TV_INFLATE_MAX_VIEW || is_compressed(record->type) ||
		    has_payload(record->type)) {
			tv_perf_damaged(
				reader, reader->last,
				"compressed data holds what is no record (type %u, %zu bytes)",
				record->type, record->bytes.size);
			return false;
		}
		if (tv_perf_inflate(inflater, record->bytes.size, &record->bytes.start) >=
		    record->bytes.size) {
			tv_perf_inflater_take(inflater, record->bytes.size);
			record->offset = reader->last;
			return true;
		}
	}
	if (tv_perf_inflater_fault(inflater))
		tv_perf_damaged(reader, reader->last, "compressed data does not unpack: %s",
				tv_perf_inflater_fault(inflater));
	return false;
}

/* The input has fewer than a header's bytes at the next record's offset. */
static void check_end(struct tv_perf_reader *reader)
{
	const u64 size = reader->in->end;

	if (reader->unfinished)
		tv_perf_damaged(
			reader, size,
			"the header was never finished: the recorder was killed, or is still running");
	else if (size != reader->next || reader->end != ~0ULL)
		tv_perf_damaged(reader, size, "the file ends %s the record at offset %llu",
				size == reader->next || size < reader->last ? "before" : "inside",
				size < reader->next ? reader->last : reader->next);
	else if (reader->info->is_pipe && reader->last == size)
		tv_perf_damaged(reader, size, "the recording ends before its first record");
	reader->next = reader->end;
}

static void refuse_header(struct tv_perf_reader *reader, const struct tv_perf_record *record)
{
	if (!memcmp(record->bytes.start, "[ perf r", HEADER_SIZE))
		tv_perf_damaged(
			reader, reader->next,
			"perf's messages are mixed into the recording; keep its stderr apart");
	else if (tv_perf_is_magic(record->bytes.start))
		tv_perf_damaged(reader, reader->next, "a second recording follows the first");
	else
		tv_perf_damaged(reader, reader->next, "this is no record (type %u, %zu bytes)",
				record->type, record->bytes.size);
}

static bool next_stored(struct tv_perf_reader *reader, struct tv_perf_record *record)
{
	const u64 offset = reader->next, room = reader->end - offset;
	const u8 *start;
	size_t size;

	if (!room)
		return false;
	if (tv_input_view(reader->in, offset, HEADER_SIZE, &start) < HEADER_SIZE) {
		check_end(reader);
		return false;
	}
	if (!parse_header(record, start, reader->info->swapped)) {
		refuse_header(reader, record);
		return false;
	}
	size = record->bytes.size;
	/* simpleperf's records can be of any size, and nothing in them is needed. */
	if (record->type >= NR_TYPES)
		record->bytes.size = HEADER_SIZE;
	if (tv_input_view(reader->in, offset, record->bytes.size, &record->bytes.start) <
	    record->bytes.size) {
		check_end(reader);
		return false;
	}
	if (record->type == TV_RECORD_AUXTRACE)
		record->payload_size = tv_get64(&record->bytes, 8);
	else if (record->type == TV_RECORD_TRACING_DATA)
		record->payload_size = tracing_data_outside(&record->bytes);
	if (size > room || record->payload_size > room - size) {
		tv_perf_damaged(reader, offset,
				"a record of type %u is longer than the section that holds it",
				record->type);
		return false;
	}
	tv_perf_read_ahead(record->bytes.start, size + record->payload_size);
	record->offset = reader->last = offset;
	record->payload_offset = offset + size;
	reader->next = record->payload_offset + record->payload_size;
	return true;
}

static int take_compressed(struct tv_perf_reader *reader, const struct tv_perf_record *record,
			   struct tv_error *err)
{
	const struct tv_bytes *bytes = &record->bytes;
	const bool padded = record->type == TV_RECORD_COMPRESSED2;
	const u64 size = padded ? tv_get64(bytes, 8) : bytes->size - HEADER_SIZE;
	const struct tv_bytes data = tv_slice(bytes, padded ? 16 : HEADER_SIZE, size);

	reader->info->compressed = true;
	if (!reader->inflater)
		reader->inflater = tv_perf_inflater_new();
	if (!reader->inflater)
		return tv_fail(err, "cannot unpack %s: %m", reader->in->name);
	if (data.size < size)
		tv_perf_damaged(reader, record->offset,
				"a record of %zu bytes claims %llu of compressed data", bytes->size,
				size);
	else if (size)
		tv_perf_inflater_give(reader->inflater, data.start, size);
	return 0;
}

/* An attr gives its own size, and its ids fill the rest of the record. */
static void take_event(struct tv_perf_events *events, const struct tv_bytes *record)
{
	const size_t size = tv_get32(record, HEADER_SIZE + 4) ?: PERF_ATTR_SIZE_VER0;
	const struct tv_bytes attr = tv_slice(record, HEADER_SIZE, size);
	const struct tv_bytes ids = tv_slice(record, HEADER_SIZE + size, record->size);
	const struct tv_perf_layout layout = tv_perf_add_event(events, &attr);

	tv_perf_add_ids(events, &layout, &ids);
}

static int take_description(struct tv_perf_reader *reader, const struct tv_perf_record *record,
			    struct tv_error *err)
{
	const struct tv_bytes *bytes = &record->bytes;

	if (record->type == TV_RECORD_ATTR) {
		take_event(&reader->info->events, bytes);
	} else if (record->type == TV_RECORD_ID_INDEX) {
		const u64 nr_rings = tv_perf_index_ids(&reader->info->events, bytes);

		reader->info->nr_rings = MAX(reader->info->nr_rings, nr_rings);
	} else if (record->type == TV_RECORD_SIMPLEPERF_EVENT_ID) {
		reader->info->events.lacks_ids = true;
	} else if (record->type == TV_RECORD_FEATURE) {
		const struct tv_bytes feature = tv_slice(bytes, 16, bytes->size);

		tv_perf_take_feature(reader->info, tv_get64(bytes, 8), &feature);
	} else if (is_compressed(record->type) && take_compressed(reader, record, err)) {
		return -1;
	}
	return 1;
}

static bool next_record(struct tv_perf_reader *reader, struct tv_perf_record *record)
{
	const u8 *rest;

	if (reader->inflater && next_unpacked(reader, record))
		return true;
	if (next_stored(reader, record))
		return true;
	if (reader->inflater && tv_perf_inflate(reader->inflater, 0, &rest))
		tv_perf_damaged(reader, reader->last, "the compressed data ends inside a record");
	return false;
}

int tv_perf_next(struct tv_perf_reader *reader, struct tv_perf_record *record, struct tv_error *err)
{
	if (!next_record(reader, record))
		return 0;
	if (reader->inflater && tv_perf_inflater_is_bomb(reader->inflater))
		return tv_fail(
			err,
			"%s: refusing a compression bomb at offset %llu: it unpacks to over %d times its size",
			reader->in->name, reader->last, TV_INFLATE_MAX_RATIO);
	return record->type < TV_RECORD_ATTR ? 1 : take_description(reader, record, err);
}
