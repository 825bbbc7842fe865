/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * How a user without privilege has tracevetd count a job. The daemon starts a process for each
 * connection to its socket, which opens the job's feed in the client's place:
 *
 *	client				tracevetd-job
 *	a struct tv_scope ------->	watches the descendants of the socket's peer
 *			<-------	a reply, with a pipe that brings each struct tv_recorder
 *	TV_RELAY_FLUSH ---------->	puts all recorders so far into the pipe
 *			<-------	a reply
 *	TV_RELAY_READ ----------->
 *			<-------	a reply, with a file that holds a snapshot
 *
 * A reply is a struct tv_error, whose text is empty on success. Closing the socket ends the job.
 */
#ifndef TV_COUNTERS_RELAY_H
#define TV_COUNTERS_RELAY_H

#include "lib/counters/feed.h"

/* In the daemon's directory. Another protocol would take another name. */
#define TV_RELAY_SOCKET ".jobs"

enum tv_relay_request {
	TV_RELAY_FLUSH = 'f',
	TV_RELAY_READ = 'r',
};

/* Stands for TV_FEED_DAEMON under TV_FEED_JOB. */
extern const struct tv_producer tv_relay_producer;

#endif
