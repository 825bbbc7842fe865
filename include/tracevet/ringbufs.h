/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Which BPF ring buffers the module and BPF follow, and when a job's count of drops can be trusted. */
#ifndef TRACEVET_RINGBUFS_H
#define TRACEVET_RINGBUFS_H

#include <tracevet/counters.h>

#define TV_MAX_RINGBUFS 2048

/* The BPF producer's own ring buffer, which is no part of a job that runs tracevet. */
#define TV_OWN_RINGBUF "tracevet_jobs"

/* What a job has done with ring buffers. */
enum tv_ringbuf_marks {
	TV_RINGBUF_MADE = 1 << 0,
	TV_RINGBUF_BORROWED = 1 << 1, /* it mapped one that is not followed for it */
	TV_RINGBUF_NO_ROOM = 1 << 2, /* for one that it made */
};

/* A map is first opened as it is made, when nothing else holds it. */
static inline bool tv_map_is_new(s64 references)
{
	return references == 1;
}

/* Why a job's count may be low however well the probe works, or NULL. */
static inline const char *tv_ringbuf_gap(u32 marks)
{
	if (marks & TV_RINGBUF_NO_ROOM)
		return "the job made more BPF ring buffers than can be followed at once";
	if (marks & TV_RINGBUF_BORROWED)
		return "the job read a BPF ring buffer that it did not make, whose drops are its maker's";
	return NULL;
}

/* A job that has made no ring buffer has dropped nothing, whatever became of the probe. */
static inline bool tv_ringbuf_needs_probe(u32 marks)
{
	return marks & TV_RINGBUF_MADE;
}

#endif
