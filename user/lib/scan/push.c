// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <sys/param.h>

#include "lib/scan/push.h"
#include "lib/scan/traces.h"

/* From this size on, threads gain more than it costs to wait for them before returning. */
#define SHARED_PIECE (1 << 20)

struct tv_scanner *tv_push_begin(struct tv_scan *scan, const struct tv_aux_format *format,
				 const struct tv_scan_options *options, struct tv_error *err)
{
	struct tv_scanner *scanner = tv_scanner_new(scan, "the pushed trace", options, err);

	if (!scanner)
		return NULL;
	scanner->is_pushed = true;
	if (!tv_scanner_set_format(scanner, format, NULL))
		return scanner;
	tv_scanner_finish(scanner, -1);
	return NULL;
}

static struct tv_trace *trace_of(struct tv_scanner *scanner, u32 buffer)
{
	return tv_scanner_trace(scanner, &(struct tv_aux_stream){ buffer, TV_ONLY_STREAM, -1, -1 });
}

static void feed(const struct tv_trace *trace, const u8 *bytes, size_t size)
{
	const struct tv_decoder *decoder = trace->scanner->scan->decoder;
	const bool lent = size >= SHARED_PIECE;

	if (size)
		decoder->feed(trace->decoding, bytes, size, lent);
	if (lent)
		decoder->flush(trace->decoding);
}

/* The first bytes after a stop wait in the tail, until the decoder can see how the trace goes on. */
static void resume(struct tv_trace *trace)
{
	if (!trace->nr_tail)
		return;
	trace->scanner->scan->decoder->resume(trace->decoding, trace->tail, trace->nr_tail);
	feed(trace, trace->tail, trace->nr_tail);
	trace->nr_tail = 0;
	trace->was_stopped = false;
}

static void take_bytes(struct tv_trace *trace, const u8 *bytes, size_t size)
{
	const size_t held = trace->was_stopped ? MIN(size, TV_AUX_PEEK - trace->nr_tail) : 0;

	memcpy(trace->tail + trace->nr_tail, bytes, held);
	trace->nr_tail += held;
	if (trace->nr_tail == TV_AUX_PEEK)
		resume(trace);
	feed(trace, bytes + held, size - held);
	trace->scanner->scan->size += size;
}

int tv_push_bytes(struct tv_scanner *scanner, u32 buffer, const u8 *bytes, size_t size, u64 flags)
{
	struct tv_trace *trace = trace_of(scanner, buffer);

	if (!trace)
		return -1;
	if (size)
		take_bytes(trace, bytes, size);
	if (flags)
		tv_scanner_count_flags(scanner, trace->row, size, flags);
	if (flags & PERF_AUX_FLAG_TRUNCATED) {
		resume(trace);
		trace->was_stopped = true;
	}
	return 0;
}

int tv_push_gap(struct tv_scanner *scanner, u32 buffer)
{
	struct tv_trace *trace = trace_of(scanner, buffer);

	if (!trace)
		return -1;
	resume(trace);
	tv_trace_end_run(trace, 0);
	scanner->nr_pushed_gaps++;
	return 0;
}

u64 tv_push_findings(struct tv_scanner *scanner)
{
	const struct tv_scan *scan = scanner->scan;
	u64 count = 0;

	tv_scanner_flush_traces(scanner);
	for (size_t i = 0; i < scan->nr_rows; i++) {
		for (enum tv_mark mark = 0; mark < TV_NR_MARKS; mark++)
			count += scan->rows[i]->counts.found[mark];
	}
	return count;
}

int tv_push_end(struct tv_scanner *scanner, int ret)
{
	for (struct tv_trace *trace = scanner->newest_trace; trace; trace = trace->older)
		resume(trace);
	return tv_scanner_finish(scanner, ret);
}
