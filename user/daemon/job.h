/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The daemon's side of one job that it counts for a client; lib/counters/relay.h has the protocol. */
#ifndef TV_DAEMON_JOB_H
#define TV_DAEMON_JOB_H

#include "lib/base/error.h"

struct job_terms {
	unsigned int producers; /* of enum tv_feed_flags */
	bool may_name_cgroup;
};

/* Returns when the client has gone. It is for a process of its own. */
void job_serve(int socket, const struct job_terms *terms);

/* Does not wait for the client. */
void job_refuse(int socket, const struct tv_error *why);

#endif
