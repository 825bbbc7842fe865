/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Is this recording whole? Scans perf.data with any hardware trace in it, or a raw trace. */
#ifndef TV_SCAN_SCAN_H
#define TV_SCAN_SCAN_H

#include <tracevet/counters.h>

#include "lib/aux/formats.h"
#include "lib/counters/buffers.h"
#include "lib/perfdata/perfdata.h"
#include "lib/scan/timeline.h"

/* The bits of a timeline, from the gravest. */
enum tv_mark {
	TV_MARK_ERROR,
	TV_MARK_OVERFLOW,
	TV_MARK_TRUNCATED,
	TV_MARK_LOST_RECORDS,
	TV_MARK_LOST_SAMPLES,
	TV_MARK_PARTIAL,
	TV_MARK_COLLISION,
	TV_MARK_THROTTLE,
	TV_MARK_ITRACE,
	TV_NR_MARKS
};

struct tv_scan_counts {
	u64 samples;
	u64 perf[TV_NR_STORED_COUNTERS];
	u64 found[TV_NR_MARKS]; /* only what is a finding, and each loss once */
	u64 aux_announced; /* bytes in AUX records that the recorder had to save */
	u64 aux_stored, aux_missing;
};

/* The times for which a full AUX buffer kept tracing off, in nanoseconds. */
struct tv_scan_stops {
	u64 count, total;
	u64 longest; /* of those that ended */
	u64 since; /* of the one that has not ended yet, or 0 */
};

/* A CPU, a thread that was traced on all CPUs, or with -1 for both, whatever names neither. */
struct tv_scan_row {
	s32 cpu, tid;
	struct tv_scan_counts counts;
	u64 closing_count; /* perf record's last word on how many records found the ring full */
	u64 aux_gaps; /* bytes between one piece of trace and the next */
	u64 truncated_at[2]; /* the AUX offsets of the last two truncations */
	bool saw_start; /* the kernel said that tracing began here */
	struct tv_scan_stops stops;

	struct tv_timeline timeline;
	/* Findings that have no time are laid along the offsets of their stream. */
	struct tv_timeline untimed;
	u64 first_offset, last_offset;
};

struct tv_scan {
	enum tv_verdict verdict;
	struct tv_causes causes;
	double loss; /* the share that was lost, or TV_SHARE_UNKNOWN */
	struct tv_notes unchecked, warnings;
	char *next_command; /* what to run for a whole recording, or NULL */
	char next_sysctl[TV_SYSCTL_SIZE]; /* what lets an ordinary user map those rings, or empty */

	u64 size;
	bool is_perf; /* else it is a raw trace */
	struct tv_perf_info info;
	struct tv_scan_counts total;
	u64 filtered_samples; /* dropped on purpose by BPF */

	const struct tv_aux_format *aux_format; /* NULL if there is no hardware trace */
	const struct tv_decoder *decoder; /* NULL unless it was decoded */
	bool snapshot;
	struct tv_aux_result trace; /* without a decoder, only the streams, one for each buffer */

	/* The ends of the rows' timelines, in nanoseconds or else in bytes of the recording. */
	bool by_time;
	u64 first, last;
	struct tv_scan_row **rows; /* CPUs in order, then threads, then the rest */
	size_t nr_rows;

	struct tv_aux_finding *findings; /* by stream and offset */
	size_t nr_findings;
};

#define TV_MAX_FINDINGS 1000000

/* All zeros is a scan in scalar code on one thread, which locates no findings. */
struct tv_scan_options {
	enum tv_isa isa;
	unsigned int nr_threads;
	size_t max_findings;

	/* Each of these may be NULL. */
	struct tv_file_map *map; /* lets files be mapped; see input.h */
	struct tv_listing *listing; /* gets the packets, in the order of the file */
	void (*progress)(void *context, u64 done, u64 size); /* @size is 0 for a pipe */
	void *context;
};

/* The fastest code and the threads that this host has. */
struct tv_scan_options tv_scan_defaults(void);

/*
 * Scans a file, a --threads directory or "-" into @scan, for tv_scan_free(). Damage is a verdict;
 * these fail only if they cannot tell.
 */
int tv_scan_path(struct tv_scan *scan, const char *path, const struct tv_scan_options *options,
		 struct tv_error *err);
int tv_scan_memory(struct tv_scan *scan, const u8 *bytes, size_t size,
		   const struct tv_scan_options *options, struct tv_error *err);
void tv_scan_free(struct tv_scan *scan);

/* Gives the marks in each of @nr_cells equal parts of the recording. */
void tv_scan_strip(const struct tv_scan *scan, const struct tv_scan_row *row, u16 *cells,
		   unsigned int nr_cells);

/* The format, or "unknown" where the recording names none. */
static inline const struct tv_aux_format *tv_scan_format(const struct tv_scan *scan)
{
	return scan->aux_format ?: tv_aux_format_of(0);
}

char tv_mark_letter(enum tv_mark mark);

/* The findings in the trace itself, whether or not they were located. */
static inline u64 tv_scan_all_findings(const struct tv_scan *scan)
{
	return scan->total.found[TV_MARK_OVERFLOW] + scan->total.found[TV_MARK_ERROR];
}

/* "file", "pipe" or "directory" for perf.data, and else "raw". */
const char *tv_scan_container(const struct tv_scan *scan);

#endif
