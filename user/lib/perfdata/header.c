// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What lies before and after the records. */
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>

#include "lib/perfdata/features.h"
#include "lib/perfdata/inflate.h"
#include "lib/perfdata/perfdata.h"

/* Offsets in the header. A section is a u64 offset and a u64 size. */
enum {
	HEADER_SIZE = 8,
	PIPE_HEADER_END = 16,
	HEADER_ATTR_SIZE = 16,
	HEADER_ATTRS = 24,
	HEADER_DATA = 40,
	HEADER_FEATURES = 72,
	FILE_HEADER_END = 104,
	SECTION_SIZE = 16,
};

void tv_perf_note_damage(struct tv_perf_damage *damage, const char *part, u64 offset,
			 const char *fmt, ...)
{
	va_list args;

	if (*damage->text)
		return;
	damage->offset = offset;
	snprintf(damage->part, sizeof(damage->part), "%s", part);
	va_start(args, fmt);
	vsnprintf(damage->text, sizeof(damage->text), fmt, args);
	va_end(args);
}

static struct tv_bytes view(struct tv_perf_reader *reader, u64 offset, u64 size)
{
	struct tv_bytes bytes = { .swapped = reader->info->swapped };
	const size_t available = tv_input_view(reader->in, offset, size, &bytes.start);

	bytes.size = MIN(available, size);
	return bytes;
}

bool tv_perf_is_magic(const u8 bytes[static TV_PERF_MAGIC_SIZE])
{
	return !memcmp(bytes, "PERFILE2", TV_PERF_MAGIC_SIZE) ||
	       !memcmp(bytes, "2ELIFREP", TV_PERF_MAGIC_SIZE) ||
	       !memcmp(bytes, "PERFFILE", TV_PERF_MAGIC_SIZE);
}

static void extend(struct tv_perf_reader *reader, u64 offset, u64 size)
{
	if (size)
		reader->extent = MAX(reader->extent, offset + size);
}

static bool has_feature(const struct tv_perf_reader *reader, unsigned int feature)
{
	return reader->features[feature / 64] >> feature % 64 & 1;
}

/* The bitmap is made of longs, so a 32-bit big-endian recorder's has its halves the other way. */
static void read_feature_bits(struct tv_perf_reader *reader, const struct tv_bytes *header)
{
	const bool narrow = !(tv_get64(header, HEADER_FEATURES) >> TV_FEATURE_HOSTNAME & 1) &&
			    tv_get32(header, HEADER_FEATURES) >> TV_FEATURE_HOSTNAME & 1;

	for (size_t i = 0; i < ARRAY_SIZE(reader->features); i++) {
		const u64 bits = tv_get64(header, HEADER_FEATURES + 8 * i);

		reader->features[i] = narrow ? bits << 32 | bits >> 32 : bits;
	}
	reader->info->is_directory = has_feature(reader, TV_FEATURE_DIR_FORMAT);
}

/* A pipe shows only what lies before the records, and has to keep all of that in view. */
static struct tv_bytes view_early(struct tv_perf_reader *reader, u64 offset, u64 size)
{
	struct tv_bytes known;

	if (reader->in->has_size)
		return view(reader, offset, MIN(size, TV_INPUT_MAX_VIEW));
	known = view(reader, 0, reader->next);
	return tv_slice(&known, offset, size);
}

/* An entry is an attr and the section of its ids. Returns false if it is out of view. */
static bool read_event(struct tv_perf_reader *reader, u64 offset, u64 entry_size)
{
	const struct tv_bytes entry = view_early(reader, offset, entry_size);
	const size_t attr_size = entry_size - SECTION_SIZE;
	const u64 ids_at = tv_get64(&entry, attr_size), ids_size = tv_get64(&entry, attr_size + 8);
	struct tv_perf_events *events = &reader->info->events;
	struct tv_bytes part = tv_slice(&entry, 0, attr_size);
	struct tv_perf_layout layout;

	if (entry.size < entry_size)
		return false;
	layout = tv_perf_add_event(events, &part);
	part = view_early(reader, ids_at, MIN(ids_size, tv_perf_ids_wanted(events)));
	tv_perf_add_ids(events, &layout, &part);
	extend(reader, ids_at, ids_size);
	return true;
}

static bool ends_before(struct tv_perf_reader *reader, u64 offset, u64 size)
{
	const struct tv_input *in = reader->in;

	if (in->has_size)
		return offset > in->size || size > in->size - offset;
	return view_early(reader, offset, size).size < size && in->at_end && !in->start;
}

/* Without events, the records are counted all the same. */
static void read_events(struct tv_perf_reader *reader, u64 offset, u64 size, u64 entry_size)
{
	if (!size)
		return;
	extend(reader, offset, size);
	if (entry_size < PERF_ATTR_SIZE_VER0 + SECTION_SIZE || size % entry_size) {
		tv_perf_damaged(reader, HEADER_ATTR_SIZE,
				"the header gives %llu bytes of events, of %llu bytes each", size,
				entry_size);
		return;
	}
	if (ends_before(reader, offset, size)) {
		tv_perf_damaged(reader, tv_input_size(reader->in),
				"the file ends before its events do");
		return;
	}
	for (u64 at = 0; at < size && read_event(reader, offset + at, entry_size);)
		at += entry_size;
}

static void read_file_header(struct tv_perf_reader *reader, const struct tv_bytes *header)
{
	const u64 start = tv_get64(header, HEADER_DATA), size = tv_get64(header, HEADER_DATA + 8);

	read_feature_bits(reader, header);
	if (start < header->size || start + size < start || start + size == ~0ULL) {
		tv_perf_damaged(reader, HEADER_DATA,
				"the header puts %llu bytes of records at offset %llu", size,
				start);
		return;
	}
	reader->last = reader->next = start;
	reader->unfinished = !size;
	if (size)
		reader->end = start + size;
	read_events(reader, tv_get64(header, HEADER_ATTRS), tv_get64(header, HEADER_ATTRS + 8),
		    tv_get64(header, HEADER_ATTR_SIZE));
}

void tv_perf_begin_part(struct tv_perf_reader *reader, struct tv_input *in,
			struct tv_perf_info *info, const char *part)
{
	*reader = (struct tv_perf_reader){ .in = in, .info = info, .part = part, .end = ~0ULL };
}

void tv_perf_begin(struct tv_perf_reader *reader, struct tv_input *in, struct tv_perf_info *info)
{
	struct tv_bytes header;
	bool known;
	u64 size;

	tv_perf_begin_part(reader, in, info, "");
	header = view(reader, 0, PIPE_HEADER_END);
	/* The oldest magic reads the same in both byte orders, but this size does not. */
	size = tv_get64(&header, HEADER_SIZE);
	info->swapped = size > bswap_64(size);
	size = MIN(size, bswap_64(size));
	/* Before there were features, the header ended where their bitmap now starts. */
	known = size == PIPE_HEADER_END || size == HEADER_FEATURES || size == FILE_HEADER_END;
	if (known)
		header = view(reader, 0, size);

	if (header.size < (known ? size : PIPE_HEADER_END)) {
		tv_perf_damaged(reader, in->end, "the file ends inside its header");
	} else if (!known) {
		tv_perf_damaged(reader, HEADER_SIZE, "the header gives its own size as %llu", size);
	} else if (size == PIPE_HEADER_END) {
		info->is_pipe = true;
		reader->last = reader->next = size;
	} else {
		read_file_header(reader, &header);
	}
}

/* Returns false if the input ends before the section does. */
static bool read_feature(struct tv_perf_reader *reader, unsigned int feature, u64 offset, u64 size)
{
	struct tv_bytes bytes;

	if (!size)
		return true;
	if (offset + size < offset)
		return false;
	bytes = view(reader, offset, MIN(size, tv_perf_feature_limit(feature)));
	tv_perf_take_feature(reader->info, feature, &bytes);
	view(reader, offset + size - 1, 1);
	extend(reader, offset, size);
	return reader->in->end >= offset + size;
}

/* After the records stands a section for each feature bit. */
static void read_features(struct tv_perf_reader *reader)
{
	u8 copy[TV_NR_FEATURES * SECTION_SIZE];
	struct tv_bytes table;
	size_t size = 0, at = 0;

	for (size_t i = 0; i < ARRAY_SIZE(reader->features); i++)
		size += __builtin_popcountll(reader->features[i]) * SECTION_SIZE;
	if (!size)
		return;
	extend(reader, reader->end, size);
	table = view(reader, reader->end, size);
	if (table.size < size) {
		tv_perf_damaged(reader, reader->in->end,
				"the file ends before its table of features does");
		return;
	}
	table.start = memcpy(copy, table.start, size);
	for (unsigned int feature = 0; feature < TV_NR_FEATURES; feature++) {
		if (!has_feature(reader, feature))
			continue;
		if (!read_feature(reader, feature, tv_get64(&table, at), tv_get64(&table, at + 8)))
			tv_perf_damaged(reader, reader->in->end,
					"the file ends before its feature %u does", feature);
		at += SECTION_SIZE;
	}
}

/* Readers stop where the header tells them to, so nobody would see what follows. */
static void check_surplus(struct tv_perf_reader *reader)
{
	const u64 extent = MAX(reader->extent, reader->end);
	const struct tv_bytes rest = view(reader, extent, TV_PERF_MAGIC_SIZE);

	reader->info->has_surplus = rest.size;
	if (rest.size < TV_PERF_MAGIC_SIZE)
		return;
	if (tv_perf_is_magic(rest.start))
		tv_perf_damaged(reader, extent, "a second recording follows the first");
	else if (extent == reader->end && tv_perf_could_be_record(rest.start, rest.swapped))
		tv_perf_damaged(reader, extent,
				"the records go on past the end that the header gives");
}

void tv_perf_end(struct tv_perf_reader *reader)
{
	if (reader->end != ~0ULL) {
		read_features(reader);
		check_surplus(reader);
	}
	tv_perf_inflater_free(reader->inflater);
}
