// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Joins AUXTRACE records into one stream for each AUX buffer, since a packet can lie across two.
 *
 * perf pads each payload with up to 7 zeros, and only the next record's offset tells how many, so
 * zeros at the end are held back until then. In snapshot mode the offset is a place in a ring that
 * may have turned any number of times, so there only the bytes can show that two records overlap.
 */
#include <sys/param.h>
#include <zstd.h>

#include <tracevet/number.h>

#include "lib/base/zeros.h"
#include "lib/scan/traces.h"

#define MIN_PIECE (32 << 10)
#define MAX_PIECE (2 << 20)

/* Twice the furthest that sync points lie apart, so that an endless input of anything else ends. */
#define MAX_PIPED_WITHOUT_SYNC (128 << 20)

static const u8 zeros[TV_AUX_MAX_PADDING];

static void feed(struct tv_trace *trace, const u8 *bytes, size_t size)
{
	const struct tv_scanner *scanner = trace->scanner;

	if (size)
		scanner->scan->decoder->feed(trace->decoding, bytes, size, scanner->in->whole);
}

/* A pipe cannot go back, so there the view has to begin with the payload. */
static bool has_tail_at(struct tv_trace *trace, const struct tv_auxtrace *aux, u64 end)
{
	struct tv_input *in = trace->scanner->in;
	const size_t size = MIN(end, trace->nr_tail);
	const u64 from = in->has_size ? end - size : 0, length = end - from;
	const u8 *bytes;

	return size && end <= aux->size &&
	       tv_input_view(in, aux->at + from, length, &bytes) >= length &&
	       !memcmp(bytes + length - size, trace->tail + trace->nr_tail - size, size);
}

/* How many of the record's first bytes the stream has had already. */
static u64 overlap(struct tv_trace *trace, const struct tv_auxtrace *aux)
{
	u64 seen = trace->last.offset + trace->last.size - trace->nr_held - aux->offset;
	u64 ring = 1;

	if (trace->scanner->scan->snapshot) {
		while (ring < aux->size && ring << 1)
			ring <<= 1;
		seen = (seen - 1) % ring + 1;
	} else if (aux->offset <= trace->last.offset) {
		return 0;
	}
	return has_tail_at(trace, aux, seen) ? seen : 0;
}

static void pass_truncation(struct tv_trace *trace, const struct tv_auxtrace *aux)
{
	const u64 *truncated_at = trace->row->truncated_at;
	const size_t wanted = MIN(aux->size, TV_AUX_PEEK);
	const u8 *next;
	size_t size;

	if (!aux->offset || (truncated_at[0] != aux->offset && truncated_at[1] != aux->offset))
		return;
	size = tv_input_view(trace->scanner->in, aux->at, wanted, &next);
	trace->scanner->scan->decoder->resume(trace->decoding, next, MIN(size, wanted));
}

/* Makes the stream ready for a record, and returns how many of its bytes to pass over. */
static u64 join(struct tv_trace *trace, const struct tv_auxtrace *aux)
{
	const u64 end = trace->last.offset + trace->last.size, padding = end - aux->offset;
	u64 seen;

	if (!trace->last.size) {
		trace->row->first_offset = tv_trace_end_run(trace, aux->offset);
		trace->is_first_run = !aux->offset && !trace->scanner->scan->snapshot;
		return 0;
	}
	if (padding <= trace->nr_held) {
		feed(trace, zeros, trace->nr_held - padding);
		pass_truncation(trace, aux);
		return 0;
	}
	seen = overlap(trace, aux);
	if (seen)
		return seen;
	if (aux->offset > end)
		trace->row->aux_gaps = tv_add_capped(trace->row->aux_gaps, aux->offset - end);
	if (trace->scanner->scan->snapshot || aux->offset > end)
		tv_trace_end_run(trace, aux->offset);
	else /* the offsets mean nothing, and perf too would read on */
		feed(trace, zeros, trace->nr_held);
	return 0;
}

/* Keeps the end of a payload that may have been @padded, and returns how much of it to feed. */
static size_t hold_end(struct tv_trace *trace, const u8 *bytes, size_t size, bool padded)
{
	while (padded && trace->nr_held < TV_AUX_MAX_PADDING && size && !bytes[size - 1]) {
		trace->nr_held++;
		size--;
	}
	if (size) {
		trace->nr_tail = MIN(size, TV_TRACE_TAIL_SIZE);
		/* For memcpy(), GCC picks a string instruction that is slow to start. */
		memmove(trace->tail, bytes + size - trace->nr_tail, trace->nr_tail);
	}
	return size;
}

/* Feeds the next piece of the input from @at to @end, and returns its size; 0 if it is cut short. */
static size_t feed_piece(struct tv_trace *trace, u64 at, u64 end, bool padded)
{
	struct tv_scanner *scanner = trace->scanner;
	const u64 left = end - at;
	const u8 *bytes;
	size_t size = tv_input_view(scanner->in, at, MIN(left, MIN_PIECE), &bytes);

	size = MIN(size, MAX_PIECE);
	if (size >= left)
		size = left;
	else if (left - size < 2 * TV_TRACE_TAIL_SIZE && size >= MIN_PIECE)
		size -= 2 * TV_TRACE_TAIL_SIZE; /* so that the last piece has a whole tail */
	feed(trace, bytes, size == left ? hold_end(trace, bytes, size, padded) : size);
	tv_scanner_reach(scanner, at + size);
	return size;
}

static void feed_record(struct tv_trace *trace, const struct tv_auxtrace *aux)
{
	const u64 end = aux->at + aux->size;
	u64 at = aux->at + join(trace, aux);

	trace->nr_held = 0;
	for (size_t size = 1; size && at < end; at += size)
		size = feed_piece(trace, at, end, aux->size % 8 == 0);
}

/* simpleperf -z compresses each payload, and gives only its new size. */
static bool is_compressed(struct tv_scanner *scanner, const struct tv_auxtrace *aux)
{
	struct tv_bytes magic = { .swapped = BYTE_ORDER != LITTLE_ENDIAN };

	magic.size = tv_input_view(scanner->in, aux->at, sizeof(u32), &magic.start);
	return tv_get32(&magic, 0) == ZSTD_MAGICNUMBER;
}

/* Zeros are padding in every format. */
static bool is_padding(struct tv_scanner *scanner, const struct tv_auxtrace *aux)
{
	for (u64 at = aux->at, left = aux->size, size; left; at += size, left -= size) {
		const u8 *bytes;

		size = tv_input_view(scanner->in, at, MIN(left, MIN_PIECE), &bytes);
		size = MIN(MIN(size, left), MAX_PIECE);
		if (!size || tv_leading_zeros(bytes, size) < size)
			return !size;
		tv_scanner_reach(scanner, at + size);
	}
	return true;
}

static void pass_undecoded(struct tv_scanner *scanner, const struct tv_auxtrace *aux)
{
	scanner->aux_sizes_unknown |= is_compressed(scanner, aux);
	if (!scanner->has_payload)
		scanner->has_payload = !is_padding(scanner, aux);
}

/* The payload, less what the input lacks of it, and less the padding of the one before. */
static u64 stored_size(const struct tv_trace *trace, const struct tv_auxtrace *aux)
{
	const struct tv_input *in = trace->scanner->in;
	const u64 padding = trace->last.offset + trace->last.size - aux->offset;
	const u64 size = in->at_end || in->has_size ? MIN(aux->size, tv_input_size(in) - aux->at) :
						      aux->size;

	return padding <= MIN(TV_AUX_MAX_PADDING, trace->last.size) ? size - MIN(size, padding) :
								      size;
}

int tv_scanner_add_trace(struct tv_scanner *scanner, const struct tv_perf_record *record)
{
	const struct tv_bytes *bytes = &record->bytes;
	const struct tv_aux_stream id = {
		.buffer = tv_get32(bytes, 32),
		.id = TV_ONLY_STREAM,
		.tid = tv_get32(bytes, 36),
		.cpu = tv_get32(bytes, 40),
	};
	const struct tv_auxtrace aux = { tv_get64(bytes, 16), record->payload_size,
					 record->payload_offset };
	struct tv_trace *trace;

	if (!aux.size)
		return 0;
	trace = tv_scanner_trace(scanner, &id);
	if (!trace)
		return -1;
	if (scanner->scan->decoder)
		feed_record(trace, &aux);
	else
		pass_undecoded(scanner, &aux);
	scanner->largest_payload = MAX(scanner->largest_payload, aux.size);
	trace->row->counts.aux_stored += stored_size(trace, &aux);
	trace->last = aux;
	return 0;
}

int tv_scanner_raw_trace(struct tv_scanner *scanner)
{
	const struct tv_aux_format *format = tv_aux_raw_format();
	struct tv_trace *trace;
	u64 at = 0;

	if (tv_scanner_set_format(scanner, format, NULL))
		return -1;
	trace = tv_scanner_trace(scanner, &(struct tv_aux_stream){ 0, TV_ONLY_STREAM, -1, -1 });
	if (!trace)
		return -1;
	for (size_t size = 1; size; at += size) {
		size = feed_piece(trace, at, ~0ULL, false);
		if (!scanner->in->has_size && at > MAX_PIPED_WITHOUT_SYNC &&
		    !format->decoder->flush(trace->decoding))
			break;
	}
	return 0;
}
