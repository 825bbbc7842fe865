/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The socket at which users ask to have a job counted, and the processes that do it. */
#ifndef TV_DAEMON_JOBS_H
#define TV_DAEMON_JOBS_H

#include "daemon/directory.h"
#include "daemon/job.h"

#define MAX_JOBS 1024

struct jobs {
	int listener; /* or -1; jobs_accept() is due when it polls as readable */
	unsigned int limit, count;
	bool has_complained;
	struct {
		pid_t pid;
		uid_t user;
	} running[MAX_JOBS + MAX_JOBS / 4];
};

/* Sees that @dir has the socket, unless the limit is 0, or logs why not. */
void jobs_offer(struct jobs *jobs, const struct directory *dir);
void jobs_accept(struct jobs *jobs, struct job_terms terms);
/* For SIGCHLD. */
void jobs_reap(struct jobs *jobs);
/* The jobs that have begun are counted to their ends. */
void jobs_close(struct jobs *jobs, const struct directory *dir);

#endif
