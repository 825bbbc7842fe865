/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Intel PT's side of a scan.
 *
 *	decoder.c	takes the scan's calls, and sums up
 *	faults.c	weighs what a stream finds, given where its bytes came from
 *	lines.c		lists the packets
 */
#ifndef TV_PT_BUFFER_H
#define TV_PT_BUFFER_H

#include "lib/aux/listing.h"
#include "lib/aux/pt/pool.h"

/* How the recorder's kernel turned a TSC into perf's time; @mult is 0 if it did not say. */
struct tv_tsc_clock {
	u64 shift, mult, zero;
};

struct tv_pt_phrases {
	struct tv_phrase names[TV_PT_NR_TYPES];
	struct tv_phrase short_packets[256]; /* most have one byte, which settles their text */
};

/* What the buffers of one recording share. */
struct tv_pt_recording {
	struct tv_aux_setup setup;
	bool is_raw;
	u64 psb_period; /* in bytes, as the recorder asked for it */
	bool wants_branches;
	struct tv_tsc_clock clock;
	struct tv_pt_pool *pool;
	u64 bytes_undecoded; /* before a first PSB, and no fault */
	struct tv_pt_phrases phrases[]; /* one, if there is a listing */
};

/* The counts are the stream's as the run began. */
struct tv_pt_run {
	u64 offset, nr_psbs, bytes_before_psb;
	bool starts_with_hole;
};

/* A buffer of Intel PT holds one stream. */
struct tv_pt_buffer {
	struct tv_pt_recording *recording;
	struct tv_aux_stream id;
	void *owner;
	struct tv_pt_queue queue;
	struct tv_pt_run run;
	u64 last_ip; /* for the listing */
};

/* These two listen to a buffer's stream. */
void tv_pt_on_finding(struct tv_pt_stream *stream, const struct tv_pt_finding *finding);
void tv_pt_list_packet(struct tv_pt_stream *stream, const struct tv_pt_packet *packet, u64 offset);

/* The stream has been flushed. Returns the offset of the next run. */
u64 tv_pt_end_run(struct tv_pt_buffer *buffer, const struct tv_aux_run_end *end);

void tv_pt_make_phrases(struct tv_pt_phrases *phrases, bool json);

#endif
