/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The daemon's side of the requests for fresh readings, which lib/counters/ticket.h describes. */
#ifndef TV_DAEMON_REQUESTS_H
#define TV_DAEMON_REQUESTS_H

#include "daemon/directory.h"

/* A descriptor that is not open is -1. */
struct requests {
	int inotify;
	int offered; /* the ticket in the directory */
	int taken; /* the ticket whose holders get the reading that is under way */
	s64 taken_cpu_ns; /* the daemon's CPU time when that began */
	s64 rest_end_ns;
	bool has_complained;
};

#define REQUESTS_INIT ((struct requests){ .inotify = -1, .offered = -1, .taken = -1 })

/* Sees that @dir has a ticket, or logs why not. */
void requests_offer(struct requests *requests, const struct directory *dir);

/*
 * Returns the descriptor that polls as readable when a reader has opened the ticket, or -1. While
 * the rate limit holds it is -1, and @wake_ms is brought forward to when that ends.
 */
int requests_fd(const struct requests *requests, s64 *wake_ms);

/* Returns whether anyone is waiting. If so the caller owes a new reading and requests_answer(). */
bool requests_take(struct requests *requests, const struct directory *dir);
void requests_answer(struct requests *requests, bool published);

void requests_close(struct requests *requests);

#endif
