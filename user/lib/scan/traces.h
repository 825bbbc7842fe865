/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The AUX buffers of a recording, on their way to its decoder. */
#ifndef TV_SCAN_TRACES_H
#define TV_SCAN_TRACES_H

#include "lib/scan/scanner.h"

#define TV_TRACE_TAIL_SIZE 128

struct tv_auxtrace {
	u64 offset, size; /* in the AUX buffer */
	u64 at; /* the payload's offset in the input */
};

/* The trace of one buffer. */
struct tv_trace {
	struct tv_aux_stream id;
	struct tv_trace *older;
	struct tv_scanner *scanner;
	struct tv_scan_row *row;
	void *decoding; /* the decoder's state for it */
	bool is_first_run; /* and that has the first bytes that the buffer ever held */
	bool was_stopped; /* after the last bytes that were pushed */

	struct tv_auxtrace last; /* its size is 0 before the first */
	unsigned int nr_held, nr_tail;
	u8 tail[TV_TRACE_TAIL_SIZE]; /* what came before the held zeros */
};

/* traces.c. @info is the AUXTRACE_INFO record, or NULL for a raw trace. */
int tv_scanner_set_format(struct tv_scanner *scanner, const struct tv_aux_format *format,
			  const struct tv_bytes *info);
struct tv_trace *tv_scanner_find_trace(struct tv_scanner *scanner, const struct tv_aux_stream *id);

/* The trace of the buffer in @id, which is added if it is new; or NULL. */
static inline struct tv_trace *tv_scanner_trace(struct tv_scanner *scanner,
						const struct tv_aux_stream *id)
{
	struct tv_trace **recent =
		&scanner->recent_traces[id->buffer % ARRAY_SIZE(scanner->recent_traces)];

	if (!*recent || (*recent)->id.buffer != id->buffer)
		*recent = tv_scanner_find_trace(scanner, id);
	return *recent;
}

/* Returns the offset of the next run. */
u64 tv_trace_end_run(struct tv_trace *trace, u64 next_offset);

/* Before the input is closed. */
void tv_scanner_flush_traces(struct tv_scanner *scanner);
void tv_scanner_end_traces(struct tv_scanner *scanner);

/* join.c. These read an AUXTRACE record's payload, and a whole input that has no header. */
int tv_scanner_add_trace(struct tv_scanner *scanner, const struct tv_perf_record *record);
int tv_scanner_raw_trace(struct tv_scanner *scanner);

/* findings.c. The first is what a decoder calls. */
void tv_trace_found(void *owner, const struct tv_aux_finding *finding);
void tv_scanner_sort_findings(struct tv_scanner *scanner);

#endif
