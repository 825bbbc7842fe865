/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Is this recording whole? Scans raw Intel PT, or perf.data with any PT in it. */
#ifndef TV_SCAN_SCAN_H
#define TV_SCAN_SCAN_H

#include <tracevet/counters.h>

#include "lib/counters/buffers.h"
#include "lib/perfdata/perfdata.h"
#include "lib/pt/lanes.h"
#include "lib/scan/timeline.h"
#include "lib/scan/verdict.h"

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

/* One AUX buffer's trace, or all of a raw file. */
struct tv_scan_stream {
	u32 index;
	s32 cpu, tid;
};

struct tv_scan_finding {
	struct tv_scan_stream stream;
	struct tv_pt_finding pt;
};

#define TV_MAX_NOTES 12

/* What a verdict leaves unsaid: a few words, and a sentence. */
struct tv_scan_notes {
	struct {
		const char *subject;
		char text[256];
	} note[TV_MAX_NOTES];
	unsigned int count;
};

struct tv_scan {
	enum tv_verdict verdict;
	struct tv_causes causes;
	double loss; /* the share that was lost, or TV_SHARE_UNKNOWN */
	struct tv_scan_notes unchecked, warnings;
	char *next_command; /* what to run for a whole recording, or NULL */
	char next_sysctl[TV_SYSCTL_SIZE]; /* what lets an ordinary user map those rings, or empty */

	u64 size;
	bool is_perf; /* else it is raw PT */
	struct tv_perf_info info;
	struct tv_scan_counts total;
	u64 filtered_samples; /* dropped on purpose by BPF */

	const char *aux_format; /* "Intel PT", "Arm SPE", ..., or NULL if there is no such trace */
	bool has_pt; /* and it was decoded */
	bool snapshot;
	unsigned int nr_streams;
	struct tv_pt_counts pt;

	/* The ends of the rows' timelines, in nanoseconds or else in bytes of the recording. */
	bool by_time;
	u64 first, last;
	struct tv_scan_row **rows; /* CPUs in order, then threads, then the rest */
	size_t nr_rows;

	struct tv_scan_finding *findings; /* by stream and offset */
	size_t nr_findings;
};

/* Each callback may be NULL. */
struct tv_scan_options {
	enum tv_pt_isa isa;
	unsigned int nr_threads;
	size_t max_findings;

	void *context;
	/* @size is 0 for a pipe. */
	void (*progress)(void *context, u64 done, u64 size);
	/* These come in the order of the file. @last_ip is the stream's, for tv_pt_format(). */
	void (*packet)(void *context, const struct tv_scan_stream *stream,
		       const struct tv_pt_packet *packet, u64 offset, u64 *last_ip);
	void (*error)(void *context, const struct tv_scan_finding *error);
};

/* The fastest code and the threads that this host has, and no callbacks. */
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

/* "overflow", or the name of the error's cause. */
const char *tv_scan_finding_name(const struct tv_scan_finding *finding);

#endif
