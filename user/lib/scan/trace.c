// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Joins AUXTRACE records into one stream for each AUX buffer, since a packet can lie across two.
 *
 * perf pads each payload with up to 7 zeros, and only the next record's offset tells how many, so
 * zeros at the end are held back until then. In snapshot mode the offset is a place in a ring that
 * may have turned any number of times, so there only the bytes can show that two records overlap.
 */
#include <search.h>
#include <stdlib.h>
#include <sys/param.h>
#include <zstd.h>

#include <tracevet/number.h>

#include "lib/base/zeros.h"
#include "lib/scan/trace.h"

#define MAX_PADDING 7
#define MIN_PIECE (32 << 10)
#define MAX_PIECE (2 << 20)

/* Twice the longest PSB period, so that an endless input of something else comes to an end. */
#define MAX_PIPED_WITHOUT_PSB (128 << 20)

static const u8 zeros[MAX_PADDING];

static void on_packet(struct tv_pt_stream *stream, const struct tv_pt_packet *packet, u64 offset)
{
	struct tv_trace *trace = stream->owner;
	const struct tv_scan_options *options = trace->scanner->options;

	options->packet(options->context, &trace->id, packet, offset, &trace->last_ip);
}

/* A struct tv_trace starts with its id. */
static int compare_streams(const void *a, const void *b)
{
	const struct tv_scan_stream *x = a, *y = b;

	return (x->index > y->index) - (x->index < y->index);
}

static struct tv_trace *find_trace(struct tv_scanner *scanner, const struct tv_scan_stream *id)
{
	struct tv_trace *const *node = tfind(id, &scanner->traces, compare_streams);
	struct tv_trace *trace;

	if (node)
		return *node;
	if (scanner->scan->nr_streams == TV_SCAN_MAX_STREAMS) {
		tv_error_set(scanner->err, "%s has more than %d trace streams", scanner->in->name,
			     TV_SCAN_MAX_STREAMS);
		return NULL;
	}
	if (!scanner->pool)
		scanner->pool = tv_pt_pool_new(tv_pt_kernel(scanner->options->isa),
					       scanner->options->nr_threads);
	trace = calloc(1, sizeof(*trace));
	if (trace) {
		trace->id = *id;
		trace->row = tv_scanner_row(scanner, id->cpu, id->tid);
	}
	if (!scanner->pool || !trace || !trace->row ||
	    !tsearch(trace, &scanner->traces, compare_streams)) {
		tv_error_set(scanner->err, "%s: %m", scanner->in->name);
		free(trace);
		return NULL;
	}
	trace->scanner = scanner;
	trace->older = scanner->newest_trace;
	scanner->newest_trace = trace;
	scanner->scan->nr_streams++;
	tv_pt_stream_init(&trace->queue.stream);
	trace->queue.stream.owner = trace;
	trace->queue.stream.listener =
		(struct tv_pt_listener){ tv_trace_on_finding,
					 scanner->options->packet ? on_packet : NULL };
	return trace;
}

static void feed(struct tv_trace *trace, const u8 *bytes, size_t size)
{
	trace->offset += size;
	if (size)
		tv_pt_pool_feed(trace->scanner->pool, &trace->queue, bytes, size,
				trace->scanner->in->whole);
}

static struct tv_pt_stream *flushed(struct tv_trace *trace)
{
	tv_pt_pool_flush(trace->scanner->pool, &trace->queue);
	return &trace->queue.stream;
}

/* Nothing will tell what the held zeros are. They count as PAD unless they would spoil a packet. */
static void break_stream(struct tv_trace *trace, u64 next_offset)
{
	struct tv_pt_stream *stream = flushed(trace), trial = *stream;

	trial.listener = (struct tv_pt_listener){};
	tv_pt_stream_feed(&trial, zeros, trace->nr_held, NULL);
	if (trial.counts.bad_opc == stream->counts.bad_opc &&
	    trial.counts.bad_packet == stream->counts.bad_packet)
		tv_pt_stream_feed(stream, zeros, trace->nr_held, NULL);
	trace->offset = MAX(next_offset, stream->state.offset);
	tv_trace_end_run(trace);
}

static bool input_has(struct tv_trace *trace, const struct tv_auxtrace *aux, u64 end,
		      const void *wanted, size_t size)
{
	const u8 *bytes;

	return end <= aux->size && tv_input_view(trace->scanner->in, aux->at, end, &bytes) >= end &&
	       !memcmp(bytes + end - size, wanted, size);
}

static bool has_tail_at(struct tv_trace *trace, const struct tv_auxtrace *aux, u64 end)
{
	const size_t size = MIN(end, trace->nr_tail);

	return size && input_has(trace, aux, end, trace->tail + trace->nr_tail - size, size);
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

/* A full buffer stops the hardware anywhere. If a PSB follows, it did not go on from there. */
static void pass_truncation(struct tv_trace *trace, const struct tv_auxtrace *aux)
{
	const u64 *truncated_at = trace->row->truncated_at;

	if (!aux->offset || (truncated_at[0] != aux->offset && truncated_at[1] != aux->offset))
		return;
	if (input_has(trace, aux, TV_PT_PSB_SIZE, tv_pt_psb, TV_PT_PSB_SIZE))
		tv_pt_stream_cut(flushed(trace));
	else
		flushed(trace)->state.in_psb = false;
}

/* Makes the stream ready for a record, and returns how many of its bytes to pass over. */
static u64 join(struct tv_trace *trace, const struct tv_auxtrace *aux)
{
	const u64 end = trace->last.offset + trace->last.size, padding = end - aux->offset;
	u64 seen;

	if (!trace->last.size) {
		break_stream(trace, aux->offset);
		trace->row->first_offset = trace->offset;
		trace->run.from_start = !aux->offset && !trace->scanner->scan->snapshot;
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
		break_stream(trace, aux->offset);
	else /* the offsets mean nothing, and perf too would read on */
		feed(trace, zeros, trace->nr_held);
	return 0;
}

/* Keeps the end of a payload that may have been @padded, and returns how much of it to feed. */
static size_t hold_end(struct tv_trace *trace, const u8 *bytes, size_t size, bool padded)
{
	while (padded && trace->nr_held < MAX_PADDING && size && !bytes[size - 1]) {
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
	scanner->scan->aux_format = scanner->scan->aux_format ?: "unknown";
}

/* The payload, less what the input lacks of it, and less the padding of the one before. */
static u64 stored_size(const struct tv_trace *trace, const struct tv_auxtrace *aux)
{
	const struct tv_input *in = trace->scanner->in;
	const u64 padding = trace->last.offset + trace->last.size - aux->offset;
	const u64 size = in->at_end ? MIN(aux->size, in->end - aux->at) : aux->size;

	return padding <= MIN(MAX_PADDING, trace->last.size) ? size - MIN(size, padding) : size;
}

int tv_scanner_add_trace(struct tv_scanner *scanner, const struct tv_perf_record *record)
{
	const struct tv_bytes *bytes = &record->bytes;
	const struct tv_scan_stream id = {
		.index = tv_get32(bytes, 32),
		.tid = tv_get32(bytes, 36),
		.cpu = tv_get32(bytes, 40),
	};
	const struct tv_auxtrace aux = { tv_get64(bytes, 16), record->payload_size,
					 record->payload_offset };
	struct tv_scan *scan = scanner->scan;
	struct tv_trace **recent =
		&scanner->recent_traces[id.index % ARRAY_SIZE(scanner->recent_traces)];
	struct tv_trace *trace;

	if (!aux.size)
		return 0;
	if (!*recent || (*recent)->id.index != id.index)
		*recent = find_trace(scanner, &id);
	trace = *recent;
	if (!trace)
		return -1;
	if (scan->has_pt)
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
	struct tv_trace *trace = find_trace(scanner, &(struct tv_scan_stream){ 0, -1, -1 });
	u64 at = 0;

	if (!trace)
		return -1;
	scanner->scan->aux_format = "Intel PT";
	scanner->scan->has_pt = true;
	for (size_t size = 1; size; at += size) {
		size = feed_piece(trace, at, ~0ULL, false);
		if (!scanner->in->whole && at > MAX_PIPED_WITHOUT_PSB &&
		    flushed(trace)->state.sync == TV_PT_STARTING)
			break;
	}
	return 0;
}

void tv_scanner_flush_traces(struct tv_scanner *scanner)
{
	for (struct tv_trace *trace = scanner->newest_trace; trace; trace = trace->older)
		flushed(trace);
}

static int compare_findings(const void *a, const void *b)
{
	const struct tv_scan_finding *x = a, *y = b;

	return compare_streams(&x->stream, &y->stream) ?:
		       (x->pt.offset > y->pt.offset) - (x->pt.offset < y->pt.offset);
}

void tv_scanner_end_traces(struct tv_scanner *scanner)
{
	struct tv_scan *scan = scanner->scan;

	for (struct tv_trace *trace = scanner->newest_trace; trace; trace = trace->older) {
		break_stream(trace, 0);
		trace->row->last_offset = MAX(trace->offset, trace->row->first_offset);
		tv_pt_counts_add(&scan->pt, &trace->queue.stream.counts);
	}
	tv_pt_pool_free(scanner->pool);
	tdestroy(scanner->traces, free);
	if (scan->nr_findings)
		qsort(scan->findings, scan->nr_findings, sizeof(*scan->findings), compare_findings);
}
