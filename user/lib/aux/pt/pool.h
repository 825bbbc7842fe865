/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Feeds PT streams on several threads, with the result of feeding them on one. Streams are touched,
 * and their listeners called, on the caller's thread only.
 */
#ifndef TV_PT_POOL_H
#define TV_PT_POOL_H

#include "lib/aux/decoder.h"
#include "lib/aux/pt/stream.h"

struct tv_pt_classifier;
struct tv_pt_pool;

/* A stream and the small pieces that wait to join it. It starts as zeros and an initial stream. */
struct tv_pt_queue {
	struct tv_pt_stream stream;
	u8 *gathered;
	size_t nr_gathered;
	unsigned int nr_jobs;
};

/* @nr_threads counts the caller's; the others start when there is work. NULL without memory. */
struct tv_pt_pool *tv_pt_pool_new(const struct tv_pt_classifier *classifier,
				  unsigned int nr_threads);
/* Every queue must have been flushed. */
void tv_pt_pool_free(struct tv_pt_pool *pool);

/* If @lent, the bytes stay readable until the queue is flushed, which spares a copy. */
void tv_pt_pool_feed(struct tv_pt_pool *pool, struct tv_pt_queue *queue, const u8 *bytes,
		     size_t size, bool lent);

/* Brings the queue's stream up to date, after which the caller may use it directly. */
void tv_pt_pool_flush(struct tv_pt_pool *pool, struct tv_pt_queue *queue);

#endif
