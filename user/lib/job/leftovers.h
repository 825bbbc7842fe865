/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The job's processes that outlive its command. tracevet has adopted them, or their ancestors. */
#ifndef TV_JOB_LEFTOVERS_H
#define TV_JOB_LEFTOVERS_H

#include "lib/job/proc.h"

struct tv_leftovers {
	pid_t command;
	/* Children that tracevet had before the job, such as the reader in `2> >(tee log)`. */
	pid_t strangers[64];
	size_t nr_strangers;
};

struct tv_census {
	size_t nr_alive;
	char name[TV_PROC_NAME_SIZE]; /* of one of them */
	bool is_busy; /* some thread is not asleep */
	bool is_blind; /* there may be others, but they cannot be listed */
	u64 cpu_ticks;
	u64 pid_sum; /* tells one set of processes from another */
};

/* Does what work is pending, or else waits @timeout_ms for some. Returns whether there was any. */
typedef bool tv_leftovers_serve_call(void *arg, int timeout_ms);

/* To be called before @command runs. */
void tv_leftovers_open(struct tv_leftovers *leftovers, pid_t command);

/* Gives processes that are starting or ending a moment to get there, while it calls @serve. */
void tv_leftovers_settle(const struct tv_leftovers *leftovers, tv_leftovers_serve_call *serve,
			 void *arg);

/* Also gives @call, unless it is NULL, each one's pid, or a thread's if the main one has ended. */
struct tv_census tv_leftovers_count(const struct tv_leftovers *leftovers, tv_proc_task_call *call,
				    void *arg);

#endif
