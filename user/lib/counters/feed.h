/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Live counters, from the first of the wanted producers that works here. */
#ifndef TV_COUNTERS_FEED_H
#define TV_COUNTERS_FEED_H

#include <tracevet/device.h>

#include "lib/counters/counters.h"

enum tv_feed_flags {
	/* The producers, in the order in which they are tried. */
	TV_FEED_MODULE = 1 << 0,
	TV_FEED_BPF = 1 << 1, /* counts from when it is opened */
	TV_FEED_DAEMON = 1 << 2, /* tracevetd's snapshot, or a job that it counts for us */
	TV_FEED_ANY = TV_FEED_MODULE | TV_FEED_BPF | TV_FEED_DAEMON,

	/* Count the perf and open domains for this process's descendants only, from now on. */
	TV_FEED_JOB = 1 << 8,
	/* Each reading begins after it was asked for. Only tracevetd has older ones to give. */
	TV_FEED_FRESH = 1 << 10,
	/* Closing may leave slow work to a process of its own. */
	TV_FEED_MAY_FORK = 1 << 11,
	/* Count the drops of all BPF ring buffers. The module does so only if it was loaded to. */
	TV_FEED_RINGBUFS = 1 << 15,
};

/* Rows have the labels of this view. A job has at most those of TV_VIEW_PROGRAM. */
#define TV_FEED_BY(view) ((unsigned int)(view) << 16)
#define TV_FEED_PROGRAMS TV_FEED_BY(TV_VIEW_PROGRAM)

static inline enum tv_view tv_feed_view(unsigned int flags)
{
	return flags / TV_FEED_BY(1);
}

typedef void tv_recorder_call(void *context, const struct tv_recorder *recorder);

struct tv_producer {
	/* Returns the state for read() and close(), or NULL. Descriptors are close-on-exec. */
	void *(*open)(unsigned int flags, const struct tv_scope *scope, struct tv_error *err);
	/* Fills the empty @set with the totals so far, merged, in the view that @flags has. */
	int (*read)(void *state, unsigned int flags, struct tv_counters *set, struct tv_error *err);
	void (*close)(void *state);

	/* Both are optional; see tv_feed_fd(). */
	int (*recorders_fd)(void *state);
	void (*take_recorders)(void *state, tv_recorder_call *call, void *context);
};

/* The BPF producer is this struct tv_producer in this plugin. */
#define TV_BPF_PLUGIN "tracevet-bpf.so"
#define TV_BPF_SYMBOL "tv_bpf_producer"
extern const struct tv_producer tv_bpf_producer;

struct tv_feed {
	enum tv_feed_flags kind; /* the producer that was chosen */
	unsigned int flags;
	const struct tv_producer *producer;
	void *state;
};

/* On failure @err has each producer's reason. */
int tv_feed_open(struct tv_feed *feed, unsigned int flags, struct tv_error *err);
/* The same for a job that is more than this process's descendants, or another's. */
int tv_feed_open_scope(struct tv_feed *feed, unsigned int flags, const struct tv_scope *scope,
		       struct tv_error *err);
/* Replaces the contents of @set. A host-wide feed holds nothing open that would block rmmod. */
int tv_feed_read(struct tv_feed *feed, struct tv_counters *set, struct tv_error *err);
/* Follows that with another view, which is no older. */
int tv_feed_read_also(struct tv_feed *feed, enum tv_view view, struct tv_counters *set,
		      struct tv_error *err);
void tv_feed_close(struct tv_feed *feed);

/*
 * Polls as readable when the second is due, or is -1. Under TV_FEED_JOB that gives the new recorders.
 * Otherwise it takes no @call, and keeps a crowd of jobs between two readings from becoming "other".
 */
int tv_feed_fd(const struct tv_feed *feed);
void tv_feed_step(const struct tv_feed *feed, tv_recorder_call *call, void *context);

/* Opens, reads and closes. */
int tv_feed_read_once(unsigned int flags, struct tv_counters *set, struct tv_error *err);

#endif
