// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Keeps a row for each CPU or thread, and adds them up. */
#include <search.h>
#include <stdlib.h>
#include <sys/param.h>

#include <tracevet/number.h>

#include "lib/scan/scanner.h"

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

static void add_counts(struct tv_scan_counts *sum, const struct tv_scan_counts *counts)
{
	sum->samples += counts->samples;
	for (unsigned int code = 0; code < TV_NR_STORED_COUNTERS; code++)
		sum->perf[code] = tv_add_capped(sum->perf[code], counts->perf[code]);
	for (enum tv_mark mark = 0; mark < TV_NR_MARKS; mark++)
		sum->found[mark] = tv_add_capped(sum->found[mark], counts->found[mark]);
	sum->aux_announced = tv_add_capped(sum->aux_announced, counts->aux_announced);
	sum->aux_stored = tv_add_capped(sum->aux_stored, counts->aux_stored);
	sum->aux_missing = tv_add_capped(sum->aux_missing, counts->aux_missing);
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

/*
 * LOST records and the closing counts tell of the same loss. The first miss what was lost at the very
 * end, and the second are absent before perf 6.1, so whichever is the larger stands.
 */
static void count_lost_records_once(struct tv_scanner *scanner)
{
	const struct tv_scan *scan = scanner->scan;
	u64 announced = 0, closing = 0, unannounced;

	for (size_t i = 0; i < scan->nr_rows; i++) {
		announced =
			tv_add_capped(announced, scan->rows[i]->counts.found[TV_MARK_LOST_RECORDS]);
		closing = tv_add_capped(closing, scan->rows[i]->closing_count);
	}
	unannounced = closing - MIN(closing, announced);
	scanner->longest_burst = MAX(scanner->longest_burst, unannounced);
	for (size_t i = 0; i < scan->nr_rows; i++) {
		struct tv_scan_row *row = scan->rows[i];
		u64 *const found = &row->counts.found[TV_MARK_LOST_RECORDS];
		const u64 more =
			MIN(row->closing_count - MIN(row->closing_count, *found), unannounced);

		*found += more;
		unannounced -= more;
	}
}

static void keep_row(void *row __attribute__((unused)))
{
}

void tv_scanner_sum_up(struct tv_scanner *scanner)
{
	struct tv_scan *scan = scanner->scan;
	const bool comparable = !(scan->snapshot && tv_scan_format(scan)->snapshots_overlap) &&
				!scanner->aux_sizes_unknown &&
				!scan->info.simpleperf.has_branch_lists;
	const bool by_cpu = aux_is_by_cpu(scan);

	tv_scanner_count_end(scanner);
	count_lost_records_once(scanner);
	tdestroy(scanner->thread_rows, keep_row);
	if (scan->nr_rows)
		qsort(scan->rows, scan->nr_rows, sizeof(void *), compare_row_pointers);
	for (size_t i = 0; i < scan->nr_rows; i++) {
		struct tv_scan_counts *counts = &scan->rows[i]->counts;

		if (comparable)
			counts->aux_missing =
				MAX(by_cpu ? shortfall(counts) : 0, scan->rows[i]->aux_gaps);
		add_counts(&scan->total, counts);
	}
	if (comparable && !by_cpu)
		scan->total.aux_missing = MAX(scan->total.aux_missing, shortfall(&scan->total));
	scan->by_time = tv_scanner_by_time(scanner);
	scan->first = scan->by_time ? scanner->times.first : 0;
	scan->last = scan->by_time ? scanner->times.last : scan->size;
}

char tv_mark_letter(enum tv_mark mark)
{
	/* All errors in a trace share a letter, so any one of them will do. */
	static const u8 causes[TV_NR_MARKS] = {
		[TV_MARK_ERROR] = TV_CAUSE_BAD_PACKET,
		[TV_MARK_OVERFLOW] = TV_CAUSE_OVERFLOW,
		[TV_MARK_TRUNCATED] = TV_CAUSE_TRUNCATED,
		[TV_MARK_LOST_RECORDS] = TV_CAUSE_LOST_RECORDS,
		[TV_MARK_LOST_SAMPLES] = TV_CAUSE_LOST_SAMPLES,
		[TV_MARK_PARTIAL] = TV_CAUSE_PARTIAL,
		[TV_MARK_COLLISION] = TV_CAUSE_COLLISION,
		[TV_MARK_THROTTLE] = TV_CAUSE_THROTTLE,
		[TV_MARK_ITRACE] = TV_CAUSE_ITRACE,
	};

	return tv_cause_letter(causes[mark]);
}

void tv_scan_strip(const struct tv_scan *scan, const struct tv_scan_row *row, u16 *cells,
		   unsigned int nr_cells)
{
	memset(cells, 0, nr_cells * sizeof(*cells));
	tv_timeline_render(&row->timeline, scan->first, scan->last, cells, nr_cells);
	tv_timeline_render(&row->untimed, row->first_offset, row->last_offset, cells, nr_cells);
}
