/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A scan in progress: scan.c reads the input, tally.c counts records, and trace.c joins PT. */
#ifndef TV_SCAN_SCANNER_H
#define TV_SCAN_SCANNER_H

#include "lib/pt/pool.h"
#include "lib/scan/scan.h"

#define TV_SCAN_MAX_CPUS 8192 /* Linux's own limit */
#define TV_SCAN_MAX_STREAMS 16384

/* How the recorder's kernel turned a TSC into perf's time; @mult is 0 if it did not say. */
struct tv_tsc_clock {
	u64 shift, mult, zero;
};

struct tv_scanner {
	struct tv_scan *scan;
	const struct tv_scan_options *options;
	struct tv_error *err;
	bool out_of_memory;

	struct tv_input *in;
	u64 base; /* the sizes of a directory's earlier files */
	u64 next_progress;

	struct tv_scan_row *cpu_rows[TV_SCAN_MAX_CPUS];
	void *thread_rows; /* a tsearch() tree */
	unsigned int nr_thread_rows;
	struct tv_scan_row *other_row;
	bool aux_sizes_unknown;

	struct tv_tsc_clock clock;
	struct tv_pt_pool *pool;
	void *traces; /* a tsearch() tree, by index */
	struct tv_trace *recent_traces[256]; /* a cache before it */
	struct tv_trace *newest_trace;
};

void tv_scanner_progress(struct tv_scanner *scanner, u64 offset);

/* Call it often; now and then it gives back memory and shows progress. */
static inline void tv_scanner_reach(struct tv_scanner *scanner, u64 offset)
{
	if (offset >= scanner->next_progress)
		tv_scanner_progress(scanner, offset);
}

/* tally.c */
struct tv_scan_row *tv_scanner_find_row(struct tv_scanner *scanner, s32 cpu, s32 tid);

/* Returns NULL without memory. */
static inline struct tv_scan_row *tv_scanner_row(struct tv_scanner *scanner, s32 cpu, s32 tid)
{
	if ((u32)cpu < TV_SCAN_MAX_CPUS && scanner->cpu_rows[cpu])
		return scanner->cpu_rows[cpu];
	return tv_scanner_find_row(scanner, cpu, tid);
}

bool tv_scanner_by_time(const struct tv_scanner *scanner);
/* Counts the sample that @reader has just returned, and those that follow it. */
void tv_scanner_tally_samples(struct tv_scanner *scanner, struct tv_perf_reader *reader,
			      const struct tv_bytes *first);
void tv_scanner_tally(struct tv_scanner *scanner, const struct tv_perf_record *record);
void tv_scanner_sum_up(struct tv_scanner *scanner);

/* trace.c */
void tv_scanner_describe_trace(struct tv_scanner *scanner, const struct tv_bytes *auxtrace_info);
int tv_scanner_add_trace(struct tv_scanner *scanner, const struct tv_perf_record *record);
int tv_scanner_raw_trace(struct tv_scanner *scanner);
/* Before the input is closed. */
void tv_scanner_flush_traces(struct tv_scanner *scanner);
void tv_scanner_end_traces(struct tv_scanner *scanner);

#endif
