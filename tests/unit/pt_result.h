/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* All that a scan of one stream finds, in a form that can be compared. */
#ifndef TESTS_UNIT_PT_RESULT_H
#define TESTS_UNIT_PT_RESULT_H

#include "check.h"
#include "lib/aux/pt/pool.h"

struct pt_result {
	struct tv_pt_queue queue;
	u64 digest; /* of each finding's status, offset and TSC, in order */
	u64 holes; /* the same of runs of zeros, which libipt does not judge */
};

static inline void result_note(struct tv_pt_stream *stream, const struct tv_pt_finding *finding)
{
	struct pt_result *result = stream->owner;
	const u64 fields[] = { finding->status, finding->offset, finding->tsc };
	u64 *const digest = finding->status == TV_PT_ZERO_RUN ? &result->holes : &result->digest;

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		u64 seed = *digest ^ fields[i];

		*digest = random_next(&seed);
	}
}

static inline struct tv_pt_stream *result_begin(struct pt_result *result)
{
	*result = (struct pt_result){};
	tv_pt_stream_init(&result->queue.stream);
	result->queue.stream.listener.finding = result_note;
	result->queue.stream.owner = result;
	return &result->queue.stream;
}

static inline bool same_packets(const struct tv_pt_counts *a, const struct tv_pt_counts *b)
{
	return !memcmp(a->packets, b->packets, sizeof(a->packets)) && a->bad_opc == b->bad_opc &&
	       a->bad_packet == b->bad_packet;
}

static inline bool same_result(const struct pt_result *a, const struct pt_result *b)
{
	return a->digest == b->digest && a->holes == b->holes &&
	       !memcmp(&a->queue.stream.counts, &b->queue.stream.counts,
		       sizeof(struct tv_pt_counts));
}

#endif
