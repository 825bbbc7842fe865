// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Weighs what the Intel PT decoder finds, given where its bytes came from, and keeps it. */
#include <stdlib.h>
#include <sys/param.h>

#include "lib/scan/trace.h"

#define USUAL_PSB_PERIOD (16 << 10) /* perf's default */
/* The period is a rough one, and starts again when a traced thread moves to another CPU. */
#define MAX_LEAD_PERIODS 4
/* Before the first PSB of all, there can only be padding. */
#define MAX_LEAD_AT_START 64

static enum tv_cause_kind cause_of(enum tv_pt_status status)
{
	switch (status) {
	case TV_PT_BAD_OPC:
		return TV_CAUSE_BAD_OPC;
	case TV_PT_BAD_PACKET:
		return TV_CAUSE_BAD_PACKET;
	case TV_PT_NO_PSBEND:
		return TV_CAUSE_NO_PSBEND;
	case TV_PT_NO_PSB:
		return TV_CAUSE_NO_PSB;
	case TV_PT_ZERO_RUN:
		return TV_CAUSE_ZERO_RUN;
	default:
		return TV_CAUSE_OVERFLOW;
	}
}

const char *tv_scan_finding_name(const struct tv_scan_finding *finding)
{
	return finding->pt.status ? tv_cause_name(cause_of(finding->pt.status)) : "overflow";
}

static void place(struct tv_trace *trace, const struct tv_pt_finding *finding, enum tv_mark mark)
{
	const struct tv_scanner *scanner = trace->scanner;
	const struct tv_tsc_clock *clock = &scanner->clock;
	const u64 time =
		clock->zero + (u64)((unsigned __int128)finding->tsc * clock->mult >> clock->shift);

	if (tv_scanner_by_time(scanner) && finding->tsc != TV_PT_NO_TSC &&
	    time >= scanner->times.first && time <= scanner->times.last)
		tv_timeline_mark(&trace->row->timeline, time, 1 << mark);
	else
		tv_timeline_mark(&trace->row->untimed, finding->offset, 1 << mark);
}

static void keep(struct tv_scanner *scanner, const struct tv_scan_finding *finding)
{
	struct tv_scan *scan = scanner->scan;

	if (scan->nr_findings == scanner->options->max_findings)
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

static void count(struct tv_trace *trace, const struct tv_pt_finding *pt)
{
	const struct tv_scan_options *options = trace->scanner->options;
	const enum tv_mark mark = pt->status ? TV_MARK_ERROR : TV_MARK_OVERFLOW;
	const struct tv_scan_finding finding = { trace->id, *pt };

	trace->scanner->pt_faults[cause_of(pt->status)]++;
	trace->row->counts.found[mark]++;
	place(trace, pt, mark);
	keep(trace->scanner, &finding);
	if ((pt->status == TV_PT_BAD_OPC || pt->status == TV_PT_BAD_PACKET) && options->error)
		options->error(options->context, &finding);
}

/* A copy of a whole ring starts with whatever has not been written yet. */
static bool is_ring_copy(const struct tv_scan *scan)
{
	return !scan->is_perf || scan->snapshot;
}

void tv_trace_on_finding(struct tv_pt_stream *stream, const struct tv_pt_finding *finding)
{
	struct tv_trace *trace = stream->owner;

	if (finding->status == TV_PT_ZERO_RUN && stream->state.sync == TV_PT_STARTING) {
		if (is_ring_copy(trace->scanner->scan))
			return;
		trace->run.starts_with_hole = true;
	}
	count(trace, finding);
}

/*
 * Whether a run that has @nr_psbs in @size bytes can have @lead bytes before the first. The driver
 * starts a trace with a PSB, but a later part of it, or a snapshot, starts anywhere.
 */
static bool lead_is_natural(const struct tv_trace *trace, u64 lead, u64 size, u64 nr_psbs)
{
	u64 period = MAX(tv_scanner_psb_period(trace->scanner), USUAL_PSB_PERIOD);

	if (trace->run.from_start && (trace->row->saw_start || !nr_psbs))
		return lead <= MAX_LEAD_AT_START;
	if (trace->scanner->scan->snapshot && nr_psbs)
		return true;
	if (nr_psbs > 1)
		period = MAX(period, (size - lead) / nr_psbs);
	return lead / MAX_LEAD_PERIODS < period;
}

void tv_trace_end_run(struct tv_trace *trace)
{
	struct tv_pt_stream *stream = &trace->queue.stream;
	const struct tv_pt_counts *counts = &stream->counts;
	const struct tv_pt_state end = stream->state;
	const struct tv_trace_run *run = &trace->run;
	u64 lead;

	/* A raw dump may be of a buffer that never filled, but perf saves only what was written. */
	if (end.nr_zeros >= TV_PT_HOLE_SIZE && end.sync != TV_PT_RECOVERING &&
	    trace->scanner->scan->is_perf)
		tv_trace_on_finding(stream,
				    &(struct tv_pt_finding){ TV_PT_ZERO_RUN,
							     end.offset - end.nr_zeros, end.tsc });
	tv_pt_stream_break(stream, trace->offset);

	lead = counts->bytes_before_psb - run->bytes_before_psb;
	if (lead_is_natural(trace, lead, end.offset - run->offset,
			    counts->packets[TV_PT(PSB)] - run->nr_psbs))
		trace->scanner->bytes_undecoded += lead;
	else if (!run->starts_with_hole)
		count(trace, &(struct tv_pt_finding){ TV_PT_NO_PSB, run->offset, TV_PT_NO_TSC });
	trace->run = (struct tv_trace_run){
		.offset = trace->offset,
		.nr_psbs = counts->packets[TV_PT(PSB)],
		.bytes_before_psb = counts->bytes_before_psb,
	};
}
