// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Counts what a decoder finds, places it on its row's strip, and keeps the first of it. */
#include <stdlib.h>
#include <sys/param.h>

#include "lib/scan/traces.h"

static void place(const struct tv_scanner *scanner, struct tv_scan_row *row,
		  const struct tv_aux_finding *finding, enum tv_mark mark)
{
	if (tv_scanner_by_time(scanner) && finding->time >= scanner->times.first &&
	    finding->time <= scanner->times.last)
		tv_timeline_mark(&row->timeline, finding->time, 1 << mark);
	else
		tv_timeline_mark(&row->untimed, finding->offset, 1 << mark);
}

static void keep(struct tv_scanner *scanner, const struct tv_aux_finding *finding)
{
	struct tv_scan *scan = scanner->scan;

	if (scan->nr_findings == scanner->options.max_findings)
		return;
	if (powerof2(scan->nr_findings)) {
		void *findings =
			reallocarray(scan->findings, 2 * scan->nr_findings + 1, sizeof(*finding));

		if (!findings) {
			scanner->out_of_memory = true;
			return;
		}
		scan->findings = findings;
	}
	scan->findings[scan->nr_findings++] = *finding;
}

/* A stream that shares its buffer may be another CPU's. Returns NULL without memory. */
static struct tv_scan_row *row_of(const struct tv_trace *trace, const struct tv_aux_stream *stream)
{
	if (stream->id == TV_ONLY_STREAM)
		return trace->row;
	return tv_scanner_row(trace->scanner, stream->cpu, stream->tid);
}

void tv_trace_found(void *owner, const struct tv_aux_finding *finding)
{
	const struct tv_trace *trace = owner;
	const enum tv_mark mark =
		tv_cause_verdict(finding->cause) == TV_DAMAGED ? TV_MARK_ERROR : TV_MARK_OVERFLOW;
	struct tv_scan_row *row = row_of(trace, &finding->stream);

	if (!row)
		return;
	trace->scanner->nr_found[finding->cause]++;
	row->counts.found[mark]++;
	place(trace->scanner, row, finding, mark);
	keep(trace->scanner, finding);
}

static int compare(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

static int compare_findings(const void *a, const void *b)
{
	const struct tv_aux_finding *x = a, *y = b;

	return compare(x->stream.buffer, y->stream.buffer) ?: compare(x->offset, y->offset);
}

void tv_scanner_sort_findings(struct tv_scanner *scanner)
{
	const struct tv_scan *scan = scanner->scan;

	if (scan->nr_findings)
		qsort(scan->findings, scan->nr_findings, sizeof(*scan->findings), compare_findings);
}
