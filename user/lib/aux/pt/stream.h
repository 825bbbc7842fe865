/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Counts the packets of a PT stream that arrives in pieces of any size. It starts at the first
 * PSB, and after an error at the next one, just as a pt_pkt_sync_forward() and pt_pkt_next() loop
 * would on the whole. It also finds two faults that leave every packet valid, and so change no
 * count: a PSB that neither PSBEND nor OVF ends, and more zeros than any padding has.
 */
#ifndef TV_PT_STREAM_H
#define TV_PT_STREAM_H

#include "lib/aux/pt/packet.h"

struct tv_pt_counts {
	u64 packets[TV_PT_NR_TYPES];
	u64 bad_opc, bad_packet;
	u64 bytes;
	u64 bytes_before_psb; /* a ring buffer starts anywhere */
	u64 bytes_skipped; /* from an error to the next PSB */
	u64 bytes_cut; /* of packets that the end of the data cut short */
};

/*
 * This many zeros are a hole. A CPU pads by a few dozen, and Linux clears up to 512 bytes at the end
 * of a page on CPUs that write to one page at a time. A run is reported at the byte that ends it.
 */
#define TV_PT_HOLE_SIZE 1024

#define TV_PT_NO_TSC (~0ULL)

/* An error, or for TV_PT_OK an overflow. */
struct tv_pt_finding {
	enum tv_pt_status status;
	u64 offset;
	u64 tsc; /* of the last TSC packet before it */
};

struct tv_pt_stream;
struct tv_pt_lanes;

/* Either may be NULL. Listening to packets keeps a stream to scalar code. */
struct tv_pt_listener {
	void (*finding)(struct tv_pt_stream *stream, const struct tv_pt_finding *finding);
	void (*packet)(struct tv_pt_stream *stream, const struct tv_pt_packet *packet, u64 offset);
};

enum tv_pt_sync {
	TV_PT_STARTING,
	TV_PT_IN_SYNC,
	TV_PT_RECOVERING,
};

/* All that the next byte's meaning depends on. */
struct tv_pt_state {
	enum tv_pt_sync sync;
	u8 bip_size;
	bool in_psb; /* a PSBEND is due */
	/* The last bytes fed, of which the last @nr_pending are not decoded yet. */
	u8 tail[32], nr_tail, nr_pending;
	u64 offset; /* of the next byte to be fed */
	u64 lost_at; /* where the search for a PSB began */
	u64 tsc;
	u64 nr_zeros; /* at the end of what was fed */
};

struct tv_pt_stream {
	struct tv_pt_state state;
	struct tv_pt_counts counts;
	struct tv_pt_listener listener;
	void *owner; /* for the listener */
};

void tv_pt_stream_init(struct tv_pt_stream *stream);

/* @lanes is the calling thread's vector scanner, or NULL for scalar code. */
void tv_pt_stream_feed(struct tv_pt_stream *stream, const u8 *bytes, size_t size,
		       struct tv_pt_lanes *lanes);

/* Ends the data. Whatever is fed later starts afresh, at @next_offset. */
void tv_pt_stream_break(struct tv_pt_stream *stream, u64 next_offset);

/* The last PSB is no longer due its PSBEND. */
void tv_pt_stream_forget_psb(struct tv_pt_stream *stream);

/* Drops a packet or a PSB's state that the data so far leaves unfinished, and stays in sync. */
void tv_pt_stream_cut(struct tv_pt_stream *stream);

/* Counts a whole stream that is in memory, in scalar code. */
void tv_pt_count(struct tv_pt_counts *counts, const u8 *bytes, size_t size);

void tv_pt_counts_add(struct tv_pt_counts *sum, const struct tv_pt_counts *counts);

#endif
