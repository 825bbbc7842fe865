/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A scan in progress.
 *
 *	scan.c				reads the input through
 *	tally.c  rows.c  ending.c	count its records, and see whether it ends where it should
 *	auxinfo.c  trace.c  faults.c	join its hardware trace, and weigh what the decoder finds
 *	judge.c  notes.c  remedy.c	give the verdict, what that leaves out, and what to change
 */
#ifndef TV_SCAN_SCANNER_H
#define TV_SCAN_SCANNER_H

#include "lib/pt/pool.h"
#include "lib/scan/scan.h"

#define TV_SCAN_MAX_CPUS 8192 /* Linux's own limit */
#define TV_SCAN_MAX_STREAMS 16384

/* perf record --off-cpu gives its samples made-up times from here on. */
#define TV_NO_TIME_FROM (~0ULL << 32)

/* How the recorder's kernel turned a TSC into perf's time; @mult is 0 if it did not say. */
struct tv_tsc_clock {
	u64 shift, mult, zero;
};

/* Of the kernel's records. */
struct tv_times {
	u64 first, last;
	u64 round; /* @last as the latest round ended */
	u64 sorted; /* perf would have handed out all records up to here by now */
	u64 nr_late;
};

/* What shows whether a recording is whole at its end. */
struct tv_ending {
	u32 pid; /* of the first task that is named, which is the command if there is one */
	bool forked_by_perf, saw_exec, saw_exit;
	bool saw_closing_count;
	bool checked; /* so there is no need to say that it was not */
};

struct tv_scanner {
	struct tv_scan *scan;
	const struct tv_scan_options *options;
	struct tv_error *err;
	bool out_of_memory;

	struct tv_input *in;
	u64 base; /* the sizes of a directory's earlier files */
	u64 next_progress;

	struct tv_times times;
	u64 nr_bad_samples, nr_map_timeouts, nr_unknown, nr_other_data;
	u32 unknown_type; /* of the last such record */
	u64 sample_bytes, map_bits; /* the second has those of all user mappings' ends */
	u64 nr_bursts, longest_burst; /* of lost records */
	bool lost_while_paused; /* records came while perf was reading an overwrite ring */
	u64 itrace_errors[TV_NR_ITRACE_CODES];
	struct tv_ending ending;

	const char *aux_pmu; /* for tv_meaning_of() */
	u64 pt_config;
	u64 nr_wraps, nr_filled; /* harmless collisions, and truncated records that have data */
	u64 nr_lone_partials; /* those that no truncation accounts for */
	bool stops_unknown; /* some truncation does not tell for how long it lost trace */
	bool aux_sizes_unknown;
	bool has_payload; /* other than padding, in a format that is not decoded */
	u64 largest_payload;
	u64 pt_faults[TV_NR_CAUSE_KINDS];
	u64 bytes_undecoded; /* before a first PSB, and no fault */

	struct tv_scan_row *cpu_rows[TV_SCAN_MAX_CPUS];
	void *thread_rows; /* a tsearch() tree */
	unsigned int nr_thread_rows;
	struct tv_scan_row *other_row;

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

/* A trace can be laid along time only if its TSCs can. */
static inline bool tv_scanner_by_time(const struct tv_scanner *scanner)
{
	return scanner->scan->info.events.first.trailer.time && scanner->times.last &&
	       (!scanner->scan->has_pt || scanner->clock.mult);
}

/* rows.c */
struct tv_scan_row *tv_scanner_find_row(struct tv_scanner *scanner, s32 cpu, s32 tid);

/* Returns NULL without memory. */
static inline struct tv_scan_row *tv_scanner_row(struct tv_scanner *scanner, s32 cpu, s32 tid)
{
	if ((u32)cpu < TV_SCAN_MAX_CPUS && scanner->cpu_rows[cpu])
		return scanner->cpu_rows[cpu];
	return tv_scanner_find_row(scanner, cpu, tid);
}

void tv_scanner_sum_up(struct tv_scanner *scanner);

/* tally.c. The first counts the sample that @reader has just returned, and those that follow it. */
void tv_scanner_tally_samples(struct tv_scanner *scanner, struct tv_perf_reader *reader,
			      const struct tv_bytes *first);
void tv_scanner_tally(struct tv_scanner *scanner, const struct tv_perf_record *record);
void tv_scanner_tally_end(struct tv_scanner *scanner);

/* ending.c */
void tv_scanner_follow_task(struct tv_scanner *scanner, const struct tv_perf_record *record);
void tv_scanner_check_ending(struct tv_scanner *scanner);

/* auxinfo.c */
void tv_scanner_describe_trace(struct tv_scanner *scanner, const struct tv_bytes *auxtrace_info);
/* The bytes from one PSB to the next that the recorder asked for. */
u64 tv_scanner_psb_period(const struct tv_scanner *scanner);
bool tv_scanner_asked_for_branches(const struct tv_scanner *scanner);

/* trace.c */
int tv_scanner_add_trace(struct tv_scanner *scanner, const struct tv_perf_record *record);
int tv_scanner_raw_trace(struct tv_scanner *scanner);
/* Before the input is closed. */
void tv_scanner_flush_traces(struct tv_scanner *scanner);
void tv_scanner_end_traces(struct tv_scanner *scanner);

/* These three run in this order, once everything is summed up. */
void tv_scanner_judge(struct tv_scanner *scanner);
void tv_scanner_make_notes(struct tv_scanner *scanner);
void tv_scanner_advise(struct tv_scanner *scanner);

/* judge.c. Whether Intel PT has any packet but those that tell the CPU's state and the time. */
bool tv_scan_has_pt_events(const struct tv_scan *scan);

#endif
