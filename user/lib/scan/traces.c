// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <search.h>
#include <stdlib.h>
#include <sys/param.h>

#include "lib/scan/traces.h"

static void close_decoder(struct tv_scanner *scanner)
{
	struct tv_scan *scan = scanner->scan;

	if (scan->decoder && scanner->decoding)
		scan->decoder->close(scanner->decoding, &scan->trace, &scan->unchecked);
	scanner->decoding = NULL;
}

int tv_scanner_set_format(struct tv_scanner *scanner, const struct tv_aux_format *format,
			  const struct tv_bytes *info)
{
	struct tv_scan *scan = scanner->scan;
	const struct tv_aux_setup setup = {
		.info = info,
		.events = info ? &scan->info.events : NULL,
		.is_snapshot = info && format->snapshot_field &&
			       tv_aux_info_field(info, format->snapshot_field),
		.isa = scanner->options.isa,
		.nr_threads = MIN(MAX(scanner->options.nr_threads, 1), TV_MAX_THREADS),
		.listing = scanner->options.listing,
		.found = tv_trace_found,
	};

	if (scanner->nr_traces)
		return 0;
	close_decoder(scanner);
	scan->aux_format = format;
	scan->snapshot = setup.is_snapshot;
	scanner->aux_pmu = format->pmu;
	scan->decoder = format->decoder;
	if (!scan->decoder)
		return 0;
	scanner->decoding = scan->decoder->open(&setup, &scanner->trace_tells_time);
	return scanner->decoding ? 0 : tv_fail(scanner->err, "%s: %m", scanner->name);
}

/* A struct tv_trace starts with its id. */
static int compare_buffers(const void *a, const void *b)
{
	const struct tv_aux_stream *x = a, *y = b;

	return (x->buffer > y->buffer) - (x->buffer < y->buffer);
}

static struct tv_trace *add_trace(struct tv_scanner *scanner, const struct tv_aux_stream *id)
{
	const struct tv_decoder *decoder = scanner->scan->decoder;
	struct tv_trace *trace = calloc(1, sizeof(*trace));

	if (!trace)
		return NULL;
	trace->id = *id;
	trace->scanner = scanner;
	trace->row = tv_scanner_row(scanner, id->cpu, id->tid);
	if (!trace->row || !tsearch(trace, &scanner->traces, compare_buffers))
		goto free_trace;
	trace->decoding = decoder ? decoder->add_buffer(scanner->decoding, id, trace) : NULL;
	if (decoder && !trace->decoding)
		goto forget_trace;
	trace->older = scanner->newest_trace;
	scanner->newest_trace = trace;
	scanner->nr_traces++;
	return trace;

forget_trace:
	tdelete(trace, &scanner->traces, compare_buffers);
free_trace:
	free(trace);
	return NULL;
}

struct tv_trace *tv_scanner_find_trace(struct tv_scanner *scanner, const struct tv_aux_stream *id)
{
	struct tv_trace *const *node = tfind(id, &scanner->traces, compare_buffers);
	struct tv_trace *trace;

	if (node)
		return *node;
	if (scanner->nr_traces == TV_SCAN_MAX_STREAMS) {
		tv_error_set(scanner->err, "%s has more than %d trace streams", scanner->name,
			     TV_SCAN_MAX_STREAMS);
		return NULL;
	}
	/* No AUXTRACE_INFO has come before it. */
	if (!scanner->scan->aux_format)
		scanner->scan->aux_format = tv_aux_format_of(0);
	trace = add_trace(scanner, id);
	if (!trace)
		tv_error_set(scanner->err, "%s: %m", scanner->name);
	return trace;
}

u64 tv_trace_end_run(struct tv_trace *trace, u64 next_offset)
{
	const struct tv_aux_run_end end = {
		.next_offset = next_offset,
		.nr_zeros = trace->nr_held,
		.began_with_buffer = trace->is_first_run,
		.saw_start = trace->row->saw_start,
	};

	trace->is_first_run = false;
	return trace->scanner->scan->decoder->end_run(trace->decoding, &end);
}

void tv_scanner_flush_traces(struct tv_scanner *scanner)
{
	const struct tv_decoder *decoder = scanner->scan->decoder;

	for (struct tv_trace *trace = scanner->newest_trace; decoder && trace; trace = trace->older)
		decoder->flush(trace->decoding);
}

void tv_scanner_end_traces(struct tv_scanner *scanner)
{
	struct tv_scan *scan = scanner->scan;
	const struct tv_decoder *decoder = scan->decoder;

	for (struct tv_trace *trace = scanner->newest_trace; decoder && trace;
	     trace = trace->older) {
		const u64 end = tv_trace_end_run(trace, 0);

		trace->row->last_offset = MAX(end, trace->row->first_offset);
		decoder->finish_buffer(trace->decoding, &scan->trace);
	}
	if (!decoder)
		scan->trace.nr_streams = scanner->nr_traces;
	close_decoder(scanner);
	tdestroy(scanner->traces, free);
	tv_scanner_sort_findings(scanner);
}
