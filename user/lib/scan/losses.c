// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Counts what each record says of loss, by CPU. */
#include <sys/param.h>

#include <tracevet/number.h>
#include <tracevet/rules.h>

#include "lib/counters/meaning.h"
#include "lib/perfdata/samples.h"
#include "lib/scan/scanner.h"

#define MISC_LOST_SAMPLES_BPF (1 << 15)
#define AUX_LOSS_FLAGS (PERF_AUX_FLAG_TRUNCATED | PERF_AUX_FLAG_PARTIAL | PERF_AUX_FLAG_COLLISION)

/* A record that is being counted. The module's rules count it as stored, so that the two agree. */
struct tv_rule_ctx {
	struct tv_scanner *scanner;
	const struct tv_perf_record *record;
	struct tv_perf_origin origin;
	struct tv_scan_row *row;
};

static void tv_rule_count(const struct tv_rule_ctx *ctx,
			  enum tv_domain domain __attribute__((unused)), u32 code, u64 n)
{
	ctx->row->counts.perf[code] = tv_add_capped(ctx->row->counts.perf[code], n);
}

static void find(const struct tv_rule_ctx *ctx, enum tv_mark mark, u64 n)
{
	const struct tv_scanner *scanner = ctx->scanner;
	const u64 place = tv_scanner_by_time(scanner) ? ctx->origin.time :
							scanner->base + ctx->record->offset;

	ctx->row->counts.found[mark] = tv_add_capped(ctx->row->counts.found[mark], n);
	if (n && place)
		tv_timeline_mark(&ctx->row->timeline, place, 1 << mark);
}

/* Nearly all records come in order, and pass with the first test. */
static inline void note_time(struct tv_times *times, u64 time)
{
	if (time > times->last && times->last && time < TV_NO_TIME_FROM) {
		times->last = time;
	} else if (time && time < TV_NO_TIME_FROM) {
		times->first = MIN(times->first, time);
		times->last = MAX(times->last, time);
		times->nr_late += time < times->sorted;
	}
}

static void end_stop(struct tv_scan_stops *stops, u64 time)
{
	const u64 length = time - MIN(time, stops->since);

	stops->total = tv_add_capped(stops->total, length);
	stops->longest = MAX(stops->longest, length);
	stops->since = 0;
}

static void count_truncation(const struct tv_rule_ctx *ctx, u64 offset, u64 size)
{
	struct tv_scanner *scanner = ctx->scanner;
	struct tv_scan_row *row = ctx->row;

	find(ctx, TV_MARK_TRUNCATED, 1);
	scanner->nr_filled += size != 0;
	if (row->truncated_at[0] != offset + size) {
		row->truncated_at[1] = row->truncated_at[0];
		row->truncated_at[0] = offset + size;
	}
	if (!ctx->origin.time ||
	    tv_meaning_of(TV_DOMAIN_PERF, TV_PERF_AUX_TRUNCATED, scanner->aux_pmu).effect !=
		    TV_STOPS)
		scanner->stops_unknown = true;
	if (!row->stops.since) {
		row->stops.since = ctx->origin.time;
		row->stops.count++;
	}
}

static void count_aux_loss(const struct tv_rule_ctx *ctx, u64 offset, u64 size, u64 flags)
{
	struct tv_scanner *scanner = ctx->scanner;
	const struct tv_aux_format *format = tv_scan_format(scanner->scan);

	if (flags & format->variant_flag)
		scanner->aux_pmu = format->variant_pmu;
	if (flags & PERF_AUX_FLAG_TRUNCATED)
		count_truncation(ctx, offset, size);
	if (flags & PERF_AUX_FLAG_PARTIAL) {
		find(ctx, TV_MARK_PARTIAL, 1);
		scanner->nr_lone_partials +=
			format->partial_stands_alone || !(flags & PERF_AUX_FLAG_TRUNCATED);
	}
	if (!(flags & PERF_AUX_FLAG_COLLISION))
		return;
	if (tv_meaning_of(TV_DOMAIN_PERF, TV_PERF_AUX_COLLISION, scanner->aux_pmu).effect ==
	    TV_HARMLESS)
		scanner->nr_wraps++;
	else
		find(ctx, TV_MARK_COLLISION, 1);
}

static void count_aux(const struct tv_rule_ctx *ctx)
{
	const struct tv_bytes *bytes = &ctx->record->bytes;
	const u64 size = tv_get64(bytes, 16), flags = tv_get64(bytes, 24);
	struct tv_scan_row *row = ctx->row;

	tv_rule_aux(ctx, size, flags);
	if (!(flags & PERF_AUX_FLAG_OVERWRITE))
		row->counts.aux_announced = tv_add_capped(row->counts.aux_announced, size);
	else if (!tv_scan_format(ctx->scanner->scan)->snapshots_overlap)
		ctx->scanner->scan->snapshot = true;
	/* Nothing says when tracing came back, but it was before there was more of it. */
	if (row->stops.since && size)
		end_stop(&row->stops, ctx->origin.time);
	if (flags & AUX_LOSS_FLAGS)
		count_aux_loss(ctx, tv_get64(bytes, 8), size, flags);
}

void tv_scanner_count_flags(struct tv_scanner *scanner, struct tv_scan_row *row, u64 size,
			    u64 flags)
{
	const struct tv_perf_record record = { .offset = scanner->scan->size };
	const struct tv_rule_ctx ctx = { .scanner = scanner, .record = &record, .row = row };

	count_aux_loss(&ctx, 0, size, flags);
}

/* An overwrite ring is never full. It turns records away only while perf has paused it. */
static void count_lost_records(const struct tv_rule_ctx *ctx)
{
	const u64 lost = tv_get64(&ctx->record->bytes, 16);
	struct tv_scanner *scanner = ctx->scanner;

	tv_rule_lost_records(ctx, 0, lost, false);
	if (ctx->origin.layout->overwrite) {
		scanner->lost_while_paused |= lost != 0;
		return;
	}
	find(ctx, TV_MARK_LOST_RECORDS, lost);
	scanner->nr_bursts++;
	scanner->longest_burst = MAX(scanner->longest_burst, lost);
}

/* As it ends, perf record writes a LOST_SAMPLES of its own for each event, with a blank trailer. */
static bool is_closing_count(const struct tv_rule_ctx *ctx)
{
	const struct tv_perf_layout *layout = ctx->origin.layout;

	if (layout->trailer.time)
		return !ctx->origin.time;
	return layout->trailer.tid ? !ctx->origin.tid : ctx->scanner->scan->info.events.counts_lost;
}

static void count_lost_samples(const struct tv_rule_ctx *ctx)
{
	const u64 lost = tv_get64(&ctx->record->bytes, 8);
	struct tv_scanner *scanner = ctx->scanner;

	tv_rule_lost_samples(ctx, lost);
	if (!is_closing_count(ctx)) {
		find(ctx, TV_MARK_LOST_SAMPLES, lost);
		return;
	}
	scanner->ending.saw_closing_count = true;
	if (ctx->origin.layout->overwrite)
		scanner->lost_while_paused |= lost != 0;
	else
		ctx->row->closing_count = tv_add_capped(ctx->row->closing_count, lost);
}

/* After the header come u32s for type, code, CPU, process, thread and format, an IP and a time. */
static void count_itrace_error(struct tv_rule_ctx *ctx)
{
	const struct tv_bytes *bytes = &ctx->record->bytes;
	const u32 code = tv_get32(bytes, 12);

	ctx->scanner->itrace_errors[code < TV_NR_ITRACE_CODES ? code : 0]++;
	ctx->origin.time = tv_get32(bytes, 28) ? tv_get64(bytes, 40) : 0;
	ctx->row = tv_scanner_row(ctx->scanner, tv_get32(bytes, 16), -1);
	if (ctx->row)
		find(ctx, TV_MARK_ITRACE, 1);
}

static void count_mapping(struct tv_scanner *scanner, const struct tv_perf_record *record)
{
	if (record->misc & PERF_RECORD_MISC_PROC_MAP_PARSE_TIMEOUT)
		scanner->nr_map_timeouts++;
	if ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER)
		scanner->map_bits |= tv_get64(&record->bytes, 16) | tv_get64(&record->bytes, 24);
}

/* @by_id is a constant, so that the loop for a lone event keeps its layout in registers. */
static inline __attribute__((always_inline)) void count_run(struct tv_scanner *scanner,
							    struct tv_perf_run *run, bool by_id)
{
	struct tv_perf_events *const events = &scanner->scan->info.events;
	const struct tv_perf_layout layout = events->first;
	struct tv_times times = scanner->times;

	do {
		const struct tv_perf_origin origin = tv_perf_origin_in(
			by_id ? events : NULL, &layout, PERF_RECORD_SAMPLE, &run->sample);
		struct tv_scan_row *row = tv_scanner_row(scanner, origin.cpu, -1);

		note_time(&times, origin.time);
		if (origin.stray || run->sample.size < origin.layout->min_sample_size)
			scanner->nr_bad_samples++;
		if (row)
			row->counts.samples++;
	} while (tv_perf_run_next(run));
	scanner->times = times;
}

void tv_scanner_count_samples(struct tv_scanner *scanner, struct tv_perf_reader *reader,
			      const struct tv_bytes *first)
{
	struct tv_perf_run run = tv_perf_run_begin(reader, first);

	if (tv_perf_needs_id(&scanner->scan->info.events, PERF_RECORD_SAMPLE))
		count_run(scanner, &run, true);
	else
		count_run(scanner, &run, false);
	tv_perf_run_end(reader, &run);
	scanner->sample_bytes += run.sample.start + run.sample.size - run.first;
}

/* Returns false without memory. Only a record of hardware trace can belong to a thread's row. */
static bool take_row(struct tv_rule_ctx *ctx, bool by_thread)
{
	ctx->row = tv_scanner_row(ctx->scanner, ctx->origin.cpu, by_thread ? ctx->origin.tid : -1);
	return ctx->row;
}

static void count_kernel_record(struct tv_rule_ctx *ctx)
{
	const struct tv_perf_record *record = ctx->record;
	struct tv_scanner *scanner = ctx->scanner;
	struct tv_scan *scan = scanner->scan;

	switch (record->type) {
	case PERF_RECORD_AUX:
		if (take_row(ctx, true))
			count_aux(ctx);
		break;
	case PERF_RECORD_ITRACE_START:
		if (take_row(ctx, true))
			ctx->row->saw_start = true;
		break;
	case PERF_RECORD_LOST:
		if (take_row(ctx, false))
			count_lost_records(ctx);
		break;
	case PERF_RECORD_LOST_SAMPLES:
		if (record->misc & MISC_LOST_SAMPLES_BPF)
			scan->filtered_samples =
				tv_add_capped(scan->filtered_samples, tv_get64(&record->bytes, 8));
		else if (take_row(ctx, false))
			count_lost_samples(ctx);
		break;
	case PERF_RECORD_THROTTLE:
		if (take_row(ctx, false)) {
			tv_rule_throttle(ctx, 0);
			find(ctx, TV_MARK_THROTTLE, 1);
		}
		break;
	case PERF_RECORD_MMAP2:
		count_mapping(scanner, record);
		break;
	case PERF_RECORD_COMM:
	case PERF_RECORD_EXIT:
		tv_scanner_follow_task(scanner, record);
		break;
	default:
		break;
	}
}

/* perf sorts records a round late: at the end of one, it hands out those up to the one before. */
static void end_round(struct tv_scanner *scanner)
{
	scanner->times.sorted = scanner->times.round;
	scanner->times.round = scanner->times.last;
}

void tv_scanner_count_record(struct tv_scanner *scanner, const struct tv_perf_record *record)
{
	struct tv_rule_ctx ctx = { .scanner = scanner, .record = record };
	const u32 type = record->type;

	if (!tv_perf_type_is_known(type)) {
		scanner->nr_unknown++;
		scanner->unknown_type = type;
	} else if (type < TV_RECORD_ATTR) {
		ctx.origin = tv_perf_origin(&scanner->scan->info.events, type, &record->bytes);
		note_time(&scanner->times, ctx.origin.time);
		/* perf makes up records for what was there before, and gives them no time. */
		scanner->nr_other_data += ctx.origin.time || !ctx.origin.layout->trailer.time;
		count_kernel_record(&ctx);
	} else if (type == TV_RECORD_FINISHED_ROUND) {
		end_round(scanner);
	} else if (type == TV_RECORD_AUXTRACE_ERROR) {
		count_itrace_error(&ctx);
	} else if (type == TV_RECORD_STAT || type == TV_RECORD_SCHEDSTAT_CPU) {
		scanner->nr_other_data++;
	}
}

/* simpleperf's counts come after its records, and name no CPU. */
static void count_simpleperf(struct tv_scanner *scanner, const struct tv_simpleperf *simpleperf)
{
	struct tv_scan_row *row = tv_scanner_row(scanner, -1, -1);
	u64 *stored, *found;

	if (!row)
		return;
	stored = &row->counts.perf[TV_PERF_LOST_SAMPLES];
	found = &row->counts.found[TV_MARK_LOST_SAMPLES];
	*stored = tv_add_capped(*stored, simpleperf->buffer_lost);
	*found = tv_add_capped(*found, simpleperf->buffer_lost);
	row->closing_count = simpleperf->ring_lost;
}

void tv_scanner_count_end(struct tv_scanner *scanner)
{
	const struct tv_scan *scan = scanner->scan;

	if (scan->info.simpleperf.ring_lost || scan->info.simpleperf.buffer_lost)
		count_simpleperf(scanner, &scan->info.simpleperf);
	for (size_t i = 0; i < scan->nr_rows; i++) {
		struct tv_scan_stops *stops = &scan->rows[i]->stops;

		if (!stops->since)
			continue;
		/* With no later record, nothing tells how long the job went on. */
		scanner->stops_unknown |= stops->since >= scanner->times.last;
		stops->total = tv_add_capped(stops->total, scanner->times.last - stops->since);
	}
}
