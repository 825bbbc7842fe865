// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Turns a scan's counts into the causes of its verdict, each with the share that it lost. */
#include <stdio.h>
#include <sys/param.h>

#include "lib/scan/scanner.h"

static struct tv_cause *add(struct tv_scanner *scanner, enum tv_cause_kind kind, u64 count)
{
	return tv_causes_add(&scanner->scan->causes, kind, 0, scanner->aux_pmu, count);
}

static void add_if_any(struct tv_scanner *scanner, enum tv_cause_kind kind, u64 count, double share)
{
	if (count)
		add(scanner, kind, count)->share = share;
}

/* What the decoder found is damage, or the gravest kind of loss. */
static void add_faults(struct tv_scanner *scanner)
{
	add_if_any(scanner, TV_CAUSE_BAD_FILE, *scanner->scan->info.damage.text != 0,
		   TV_SHARE_UNKNOWN);
	add_if_any(scanner, TV_CAUSE_BAD_SAMPLES, scanner->nr_bad_samples, TV_SHARE_UNKNOWN);
	for (enum tv_cause_kind kind = 0; kind < TV_NR_CAUSE_KINDS; kind++)
		add_if_any(scanner, kind, scanner->nr_found[kind], TV_SHARE_UNKNOWN);
}

/* That of the CPU or thread that lost most. A mean would hide a busy one among many that idle. */
static double share_of_time_off(const struct tv_scanner *scanner)
{
	const struct tv_scan *scan = scanner->scan;
	u64 most = 0;

	for (size_t i = 0; i < scan->nr_rows; i++)
		most = MAX(most, scan->rows[i]->stops.total);
	if (scanner->stops_unknown || !most || scanner->times.last <= scanner->times.first)
		return TV_SHARE_UNKNOWN;
	return MIN((double)most / (scanner->times.last - scanner->times.first), 1);
}

/* This is perf's percentage. Without samples, what a full ring lost cannot be weighed. */
static double share_of_samples(const struct tv_scan *scan, u64 count)
{
	const struct tv_scan_counts *total = &scan->total;

	if (!count || (!total->samples && (scan->aux_format || !scan->info.events.sample_rate)))
		return TV_SHARE_UNKNOWN;
	return MIN(count / ((double)total->samples + total->found[TV_MARK_LOST_RECORDS] +
			    total->found[TV_MARK_LOST_SAMPLES]),
		   1);
}

/* Trace that no AUX record announced shows that some were lost, and with them their flags. */
static bool lost_aux_records(const struct tv_scanner *scanner)
{
	const struct tv_scan *scan = scanner->scan;
	const u64 padding = 8ULL * scanner->nr_traces;

	return !scan->snapshot && scan->total.aux_stored - MIN(scan->total.aux_stored, padding) >
					  scan->total.aux_announced;
}

static void add_sample_loss(struct tv_scanner *scanner, enum tv_cause_kind kind, u64 count)
{
	add_if_any(scanner, kind, count, share_of_samples(scanner->scan, count));
}

static void add_loss(struct tv_scanner *scanner)
{
	struct tv_scan *scan = scanner->scan;
	const struct tv_simpleperf *simpleperf = &scan->info.simpleperf;
	const u64 *const found = scan->total.found;

	add_if_any(scanner, TV_CAUSE_TRUNCATED, found[TV_MARK_TRUNCATED],
		   share_of_time_off(scanner));
	add_if_any(scanner, TV_CAUSE_LOST_RECORDS, found[TV_MARK_LOST_RECORDS],
		   lost_aux_records(scanner) ? TV_SHARE_UNKNOWN :
					       share_of_samples(scan, found[TV_MARK_LOST_RECORDS]));
	add_sample_loss(scanner, TV_CAUSE_LOST_SAMPLES,
			found[TV_MARK_LOST_SAMPLES] - simpleperf->buffer_lost);
	add_sample_loss(scanner, TV_CAUSE_SIMPLEPERF_LOST, simpleperf->buffer_lost);
	add_sample_loss(scanner, TV_CAUSE_CUT_STACKS, simpleperf->cut_stacks);
	/* Arm SPE flags the record that a truncation cut short, which is no further loss. */
	add_if_any(scanner, TV_CAUSE_PARTIAL, found[TV_MARK_PARTIAL],
		   scanner->nr_lone_partials || share_of_time_off(scanner) < 0 ? TV_SHARE_UNKNOWN :
										 0);
	add_if_any(scanner, TV_CAUSE_COLLISION, found[TV_MARK_COLLISION], TV_SHARE_UNKNOWN);
	add_if_any(scanner, TV_CAUSE_THROTTLE, found[TV_MARK_THROTTLE], TV_SHARE_UNKNOWN);
	add_if_any(scanner, TV_CAUSE_AUX_MISSING, scan->total.aux_missing, TV_SHARE_UNKNOWN);
	for (u32 code = 0; code < TV_NR_ITRACE_CODES; code++) {
		if (scanner->itrace_errors[code])
			tv_causes_add(&scan->causes, TV_CAUSE_ITRACE, code, "",
				      scanner->itrace_errors[code]);
	}
}

static bool has_trace(const struct tv_scanner *scanner)
{
	const struct tv_scan *scan = scanner->scan;

	/* Under --aux-sample the trace is in the samples. */
	if (scan->info.events.sample_types & PERF_SAMPLE_AUX && scan->total.samples)
		return true;
	if (scan->decoder)
		return scan->trace.has_trace;
	return scanner->has_payload || scan->info.simpleperf.has_branch_lists;
}

static const char *snapshot_advice(const struct tv_scan *scan)
{
	if (!scan->total.aux_stored)
		return "No snapshot was taken. Send perf SIGUSR2 while the job runs, or take one at "
		       "the end (perf record -Se).";
	return scan->decoder ? scan->decoder->snapshot_advice : "Take larger snapshots (-S).";
}

/* A recording with no sampling event is made for its counts or for records such as SWITCH. */
static void add_emptiness(struct tv_scanner *scanner)
{
	const struct tv_scan *scan = scanner->scan;
	struct tv_cause *cause;

	if (!scan->aux_format) {
		if (!scan->total.samples &&
		    (scan->info.events.sample_rate || !scanner->nr_other_data))
			add(scanner, TV_CAUSE_NO_SAMPLES, 1);
		return;
	}
	if (has_trace(scanner))
		return;
	cause = add(scanner, TV_CAUSE_NO_TRACE, 1);
	if (scan->snapshot)
		snprintf(cause->advice, sizeof(cause->advice), "%s", snapshot_advice(scan));
}

void tv_scanner_find_causes(struct tv_scanner *scanner)
{
	struct tv_scan *scan = scanner->scan;

	add_faults(scanner);
	add_loss(scanner);
	/* A damaged recording may have had trace in the part that could not be read. */
	if (tv_causes_verdict(&scan->causes) != TV_DAMAGED)
		add_emptiness(scanner);
	scan->verdict = tv_causes_verdict(&scan->causes);
	scan->loss = tv_causes_loss(&scan->causes);
}
