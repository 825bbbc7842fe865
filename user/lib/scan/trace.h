/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The trace of one AUX buffer, which trace.c joins and faults.c weighs. */
#ifndef TV_SCAN_TRACE_H
#define TV_SCAN_TRACE_H

#include "lib/scan/scanner.h"

#define TV_TRACE_TAIL_SIZE 128

struct tv_auxtrace {
	u64 offset, size; /* in the AUX buffer */
	u64 at; /* the payload's offset in the input */
};

/* A stretch of a stream with no gap in it. The counts are the stream's as it began. */
struct tv_trace_run {
	u64 offset, nr_psbs, bytes_before_psb;
	bool from_start; /* it has the first bytes that the buffer ever held */
	bool starts_with_hole;
};

struct tv_trace {
	struct tv_scan_stream id;
	struct tv_trace *older;
	struct tv_scanner *scanner;
	struct tv_scan_row *row;
	struct tv_pt_queue queue;
	u64 last_ip;
	u64 offset; /* in the stream, of the next byte */
	struct tv_trace_run run;

	struct tv_auxtrace last; /* its size is 0 before the first */
	unsigned int nr_held, nr_tail;
	u8 tail[TV_TRACE_TAIL_SIZE]; /* what came before the held zeros */
};

/* The listener of a trace's stream. */
void tv_trace_on_finding(struct tv_pt_stream *stream, const struct tv_pt_finding *finding);

/* Breaks the flushed stream, and begins the next run at the trace's offset. */
void tv_trace_end_run(struct tv_trace *trace);

#endif
