/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A scan in progress.
 *
 *	scan.c  push.c			read the input through, or take the bytes that they are given
 *	losses.c  rows.c  ending.c	count its records, and see whether it ends where it should
 *	traces.c  join.c  findings.c	hand its hardware trace to a decoder, and keep what that finds
 *	causes.c  notes.c  remedy.c	give the verdict, what that leaves out, and what to change
 */
#ifndef TV_SCAN_SCANNER_H
#define TV_SCAN_SCANNER_H

#include "lib/scan/scan.h"

#define TV_SCAN_MAX_CPUS 8192 /* Linux's own limit */
#define TV_SCAN_MAX_STREAMS 16384

/* perf record --off-cpu gives its samples made-up times from here on. */
#define TV_NO_TIME_FROM (~0ULL << 32)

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
	struct tv_scan_options options;
	struct tv_error *err;
	const char *name; /* of the recording, for messages */
	u64 nr_pushed_gaps;
	bool is_pushed;
	bool out_of_memory;

	struct tv_input *in;
	u64 base; /* the sizes of a directory's earlier files */
	u64 next_progress;

	struct tv_times times;
	u64 nr_bad_samples, nr_map_timeouts, nr_unknown, nr_other_data;
	u64 sample_bytes, map_bits; /* the second has those of all user mappings' ends */
	u64 nr_bursts, longest_burst; /* of lost records */
	u32 unknown_type; /* of the last record that had one */
	bool lost_while_paused; /* records came while perf was reading an overwrite ring */
	u64 itrace_errors[TV_NR_ITRACE_CODES];
	struct tv_ending ending;

	const char *aux_pmu; /* for tv_meaning_of() */
	u64 nr_wraps, nr_filled; /* harmless collisions, and truncated records that have data */
	u64 nr_lone_partials; /* those that no truncation accounts for */
	bool stops_unknown; /* some truncation does not tell for how long it lost trace */
	bool aux_sizes_unknown;
	bool has_payload; /* other than padding, in a format that is not decoded */
	u64 largest_payload;
	u64 nr_found[TV_NR_CAUSE_KINDS]; /* the decoder's findings */

	struct tv_scan_row *cpu_rows[TV_SCAN_MAX_CPUS];
	void *thread_rows; /* a tsearch() tree */
	unsigned int nr_thread_rows;
	struct tv_scan_row *other_row;

	void *decoding; /* the decoder's state */
	bool trace_tells_time;
	unsigned int nr_traces;
	void *traces; /* a tsearch() tree, by buffer */
	struct tv_trace *recent_traces[256]; /* a cache before it */
	struct tv_trace *newest_trace;
};

/* Returns NULL without memory. @scan and @err have to last until it is finished. */
struct tv_scanner *tv_scanner_new(struct tv_scan *scan, const char *name,
				  const struct tv_scan_options *options, struct tv_error *err);

/* Completes the scan, and frees the scanner. If @ret is a failure, or it fails, the scan too. */
int tv_scanner_finish(struct tv_scanner *scanner, int ret);

void tv_scanner_progress(struct tv_scanner *scanner, u64 offset);

/* Call it often; now and then it gives back memory and shows progress. */
static inline void tv_scanner_reach(struct tv_scanner *scanner, u64 offset)
{
	if (offset >= scanner->next_progress)
		tv_scanner_progress(scanner, offset);
}

/* A trace can be laid along time only if its own time stamps can. */
static inline bool tv_scanner_by_time(const struct tv_scanner *scanner)
{
	return scanner->scan->info.events.first.trailer.time && scanner->times.last &&
	       (!scanner->scan->decoder || scanner->trace_tells_time);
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

/* losses.c. The first counts the sample that @reader has just returned, and those that follow it. */
void tv_scanner_count_samples(struct tv_scanner *scanner, struct tv_perf_reader *reader,
			      const struct tv_bytes *first);
void tv_scanner_count_record(struct tv_scanner *scanner, const struct tv_perf_record *record);
/* For a piece of trace that comes with the @flags of an AUX record, but with no record. */
void tv_scanner_count_flags(struct tv_scanner *scanner, struct tv_scan_row *row, u64 size,
			    u64 flags);
void tv_scanner_count_end(struct tv_scanner *scanner);

/* ending.c */
void tv_scanner_follow_task(struct tv_scanner *scanner, const struct tv_perf_record *record);
void tv_scanner_check_ending(struct tv_scanner *scanner);

/* These three run in this order, once everything is summed up. */
void tv_scanner_find_causes(struct tv_scanner *scanner);
void tv_scanner_make_notes(struct tv_scanner *scanner);
void tv_scanner_advise(struct tv_scanner *scanner);

#endif
