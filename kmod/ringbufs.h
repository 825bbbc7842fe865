/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The BPF ring buffers: whose they are, and what they have dropped. */
#ifndef TV_RINGBUFS_H
#define TV_RINGBUFS_H

#include "sources.h"

struct file;
struct task_struct;
struct tv_job;

/* A job has one of these, which starts as zeros. */
struct tv_ringbuf_use {
	atomic_t marks; /* enum tv_ringbuf_marks */
	bool has_begun; /* with its first ring buffer; this and the rest are under probe_lock */
	u64 missed_before;
	char blind[TV_REASON_SIZE]; /* why the probe did not count when one was made, or empty */
};

/* Fails only without memory. Comes before the walk that calls tv_ringbufs_adopt(). */
int tv_ringbufs_init(void);
/* Comes before tv_jobs_exit(). */
void tv_ringbufs_exit(void);

/* Follows the ring buffer that @file may be, as @holder's. The caller keeps both. Does not sleep. */
void tv_ringbufs_adopt(const struct file *file, const struct task_struct *holder);

/* Counts what has been dropped since the last call. May sleep. */
void tv_ringbufs_harvest(void);
/* For each ring buffer; see tv_totals_call_roll(). May sleep. */
void tv_ringbufs_answer_roll(void);

/* Makes the source's @state what it is for @job, or for NULL the host. May sleep. */
void tv_ringbufs_view(struct tv_source_state *state, struct tv_job *job);

#endif
