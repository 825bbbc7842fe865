// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Counts the kernel's records by CPU, and gives the verdict. */
#include <search.h>
#include <stdlib.h>
#include <sys/param.h>

#include <tracevet/number.h>
#include <tracevet/rules.h>

#include "lib/perfdata/run.h"
#include "lib/scan/scanner.h"

#define MISC_LOST_SAMPLES_BPF (1 << 15)

/* The module's rules turn a record into counts, so that the two agree. */
struct tv_rule_ctx {
	struct tv_scan_row *row;
	u64 place; /* on the timeline; 0 if the record has none */
};

static const u8 marks[TV_NR_PERF_COUNTERS] = {
	[TV_PERF_AUX_TRUNCATED] = 1 << TV_MARK_TRUNCATED,
	[TV_PERF_AUX_PARTIAL] = 1 << TV_MARK_PARTIAL,
	[TV_PERF_AUX_COLLISION] = 1 << TV_MARK_COLLISION,
	[TV_PERF_LOST_RECORDS] = 1 << TV_MARK_LOST_RECORDS,
	[TV_PERF_LOST_SAMPLES] = 1 << TV_MARK_LOST_SAMPLES,
	[TV_PERF_THROTTLE] = 1 << TV_MARK_THROTTLE,
};

static void tv_rule_count(const struct tv_rule_ctx *ctx,
			  enum tv_domain domain __attribute__((unused)), u32 code, u64 n)
{
	ctx->row->counts.perf[code] = tv_add_capped(ctx->row->counts.perf[code], n);
	if (marks[code] && ctx->place)
		tv_timeline_mark(&ctx->row->timeline, ctx->place, marks[code]);
}

/* As unsigned numbers, the -1s come last. */
static int compare_rows(const void *a, const void *b)
{
	const struct tv_scan_row *x = a, *y = b;
	const u64 i = (u64)x->cpu << 32 | (u32)x->tid, j = (u64)y->cpu << 32 | (u32)y->tid;

	return (i > j) - (i < j);
}

static int compare_row_pointers(const void *a, const void *b)
{
	return compare_rows(*(void *const *)a, *(void *const *)b);
}

static struct tv_scan_row *new_row(struct tv_scanner *scanner, s32 cpu, s32 tid)
{
	struct tv_scan *scan = scanner->scan;
	struct tv_scan_row **rows = reallocarray(scan->rows, scan->nr_rows + 1, sizeof(void *));
	struct tv_scan_row *row = rows ? calloc(1, sizeof(*row)) : NULL;

	scan->rows = rows ?: scan->rows;
	if (!row) {
		scanner->out_of_memory = true;
		return NULL;
	}
	row->cpu = cpu;
	row->tid = tid;
	scan->rows[scan->nr_rows++] = row;
	return row;
}

static struct tv_scan_row *thread_row(struct tv_scanner *scanner, s32 tid)
{
	const struct tv_scan_row key = { .cpu = -1, .tid = tid };
	struct tv_scan_row *const *node = tfind(&key, &scanner->thread_rows, compare_rows);
	struct tv_scan_row *row;

	if (node)
		return *node;
	row = new_row(scanner, -1, tid);
	if (row && !tsearch(row, &scanner->thread_rows, compare_rows))
		scanner->out_of_memory = true;
	scanner->nr_thread_rows++;
	return row;
}

struct tv_scan_row *tv_scanner_find_row(struct tv_scanner *scanner, s32 cpu, s32 tid)
{
	struct tv_scan_row **row = &scanner->other_row;

	if ((u32)cpu < TV_SCAN_MAX_CPUS)
		row = &scanner->cpu_rows[cpu];
	else if (tid > 0 && scanner->nr_thread_rows < TV_SCAN_MAX_STREAMS)
		return thread_row(scanner, tid);
	else
		cpu = -1;
	if (!*row)
		*row = new_row(scanner, cpu, -1);
	return *row;
}

static void tally_aux(const struct tv_rule_ctx *ctx, const struct tv_bytes *record)
{
	const u64 offset = tv_get64(record, 8), size = tv_get64(record, 16);
	const u64 flags = tv_get64(record, 24);
	struct tv_scan_row *row = ctx->row;

	tv_rule_aux(ctx, size, flags);
	if (!(flags & PERF_AUX_FLAG_OVERWRITE))
		row->counts.aux_announced = tv_add_capped(row->counts.aux_announced, size);
	if (flags & PERF_AUX_FLAG_TRUNCATED && row->truncated_at[0] != offset + size) {
		row->truncated_at[1] = row->truncated_at[0];
		row->truncated_at[0] = offset + size;
	}
}

static void tally_lost_samples(struct tv_scan *scan, const struct tv_rule_ctx *ctx,
			       const struct tv_perf_record *record, u64 time)
{
	const u64 lost = tv_get64(&record->bytes, 8);

	if (record->misc & MISC_LOST_SAMPLES_BPF) {
		scan->filtered_samples = tv_add_capped(scan->filtered_samples, lost);
		return;
	}
	tv_rule_lost_samples(ctx, lost);
	/* perf record gives its closing count no time. */
	if (time || !scan->info.events.first.trailer.time)
		scan->kernel_lost_samples = true;
}

static void widen_span(struct tv_scan *scan, u64 time)
{
	if (time && time != ~0ULL) {
		scan->first = MIN(scan->first, time);
		scan->last = MAX(scan->last, time);
	}
}

/* A trace can be laid along time only if its TSCs can. */
bool tv_scanner_by_time(const struct tv_scanner *scanner)
{
	const struct tv_scan *scan = scanner->scan;

	return scan->info.events.first.trailer.time && scan->last &&
	       (!scan->has_pt || scanner->clock.mult);
}

void tv_scanner_tally_samples(struct tv_scanner *scanner, struct tv_perf_reader *reader,
			      const struct tv_bytes *first)
{
	struct tv_perf_run run = tv_perf_run_begin(reader, first);
	struct tv_scan *scan = scanner->scan;

	do {
		const struct tv_perf_origin origin =
			tv_perf_origin(&scan->info.events, PERF_RECORD_SAMPLE, &run.sample);
		struct tv_scan_row *row = tv_scanner_row(scanner, origin.cpu, -1);

		widen_span(scan, origin.time);
		if (row)
			row->counts.samples++;
	} while (tv_perf_run_next(&run));
	tv_perf_run_end(reader, &run);
}

void tv_scanner_tally(struct tv_scanner *scanner, const struct tv_perf_record *record)
{
	const u32 type = record->type;
	const struct tv_bytes *bytes = &record->bytes;
	struct tv_scan *scan = scanner->scan;
	struct tv_perf_origin origin;
	struct tv_rule_ctx ctx;

	if (type != PERF_RECORD_AUX && type != PERF_RECORD_LOST && type != PERF_RECORD_THROTTLE &&
	    type != PERF_RECORD_LOST_SAMPLES && type != PERF_RECORD_ITRACE_START)
		return;
	origin = tv_perf_origin(&scan->info.events, type, bytes);
	widen_span(scan, origin.time);
	if (type == PERF_RECORD_ITRACE_START)
		return;
	ctx.place = tv_scanner_by_time(scanner) ? origin.time : scanner->base + record->offset;
	ctx.row = tv_scanner_row(scanner, origin.cpu, type == PERF_RECORD_AUX ? origin.tid : -1);
	if (!ctx.row)
		return;

	if (type == PERF_RECORD_AUX)
		tally_aux(&ctx, bytes);
	else if (type == PERF_RECORD_LOST)
		tv_rule_lost_records(&ctx, 0, tv_get64(bytes, 16));
	else if (type == PERF_RECORD_THROTTLE)
		tv_rule_throttle(&ctx, 0);
	else
		tally_lost_samples(scan, &ctx, record, origin.time);
}

static void add_counts(struct tv_scan_counts *sum, const struct tv_scan_counts *counts)
{
	sum->samples += counts->samples;
	for (unsigned int code = 0; code < TV_NR_PERF_COUNTERS; code++)
		sum->perf[code] = tv_add_capped(sum->perf[code], counts->perf[code]);
	sum->aux_announced = tv_add_capped(sum->aux_announced, counts->aux_announced);
	sum->aux_stored = tv_add_capped(sum->aux_stored, counts->aux_stored);
	sum->aux_missing = tv_add_capped(sum->aux_missing, counts->aux_missing);
	sum->overflows += counts->overflows;
	sum->errors += counts->errors;
}

static u64 shortfall(const struct tv_scan_counts *counts)
{
	return counts->aux_announced - MIN(counts->aux_announced, counts->aux_stored);
}

/* Whether AUX records and their data were both put down to CPUs, so that rows can be compared. */
static bool aux_is_by_cpu(const struct tv_scan *scan)
{
	for (size_t i = 0; i < scan->nr_rows; i++) {
		const struct tv_scan_row *row = scan->rows[i];

		if (row->cpu < 0 && (row->counts.aux_announced || row->counts.aux_stored))
			return false;
	}
	return true;
}

static enum tv_verdict verdict_of(const struct tv_scan *scan)
{
	if (*scan->info.damage.text || scan->total.errors)
		return TV_DAMAGED;
	for (unsigned int code = 0; code < TV_NR_PERF_COUNTERS; code++) {
		if (scan->total.perf[code] && tv_is_finding(TV_DOMAIN_PERF, code))
			return TV_LOSSY;
	}
	return scan->total.overflows || scan->total.aux_missing ? TV_LOSSY : TV_CLEAN;
}

static void keep_row(void *row __attribute__((unused)))
{
}

void tv_scanner_sum_up(struct tv_scanner *scanner)
{
	struct tv_scan *scan = scanner->scan;
	const bool comparable = !scan->snapshot && !scanner->aux_sizes_unknown;
	const bool by_cpu = aux_is_by_cpu(scan);

	tdestroy(scanner->thread_rows, keep_row);
	if (scan->nr_rows)
		qsort(scan->rows, scan->nr_rows, sizeof(void *), compare_row_pointers);
	for (size_t i = 0; i < scan->nr_rows; i++) {
		struct tv_scan_counts *counts = &scan->rows[i]->counts;

		if (comparable && by_cpu)
			counts->aux_missing = shortfall(counts);
		add_counts(&scan->total, counts);
	}
	if (comparable && !by_cpu)
		scan->total.aux_missing = shortfall(&scan->total);
	scan->by_time = tv_scanner_by_time(scanner);
	if (!scan->by_time) {
		scan->first = 0;
		scan->last = scan->size;
	}
	scan->verdict = verdict_of(scan);
}
