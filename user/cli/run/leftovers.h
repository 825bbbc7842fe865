/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The job's processes that outlive its command. tracevet has adopted them, or their ancestors. */
#ifndef TV_CLI_RUN_LEFTOVERS_H
#define TV_CLI_RUN_LEFTOVERS_H

#include "cli/run/proc.h"

struct leftovers {
	pid_t command;
	/* Children that tracevet had before the job, such as the reader in `2> >(tee log)`. */
	pid_t strangers[64];
	size_t nr_strangers;
};

struct census {
	size_t nr_alive;
	char name[PROC_NAME_SIZE]; /* of one of them */
	bool is_busy; /* some thread is not asleep */
	bool is_blind; /* there may be others, but they cannot be listed */
	u64 cpu_ticks;
	u64 pid_sum; /* tells one set of processes from another */
};

/* Does what work is pending, or else waits @timeout_ms for some. Returns whether there was any. */
typedef bool leftovers_serve_call(void *arg, int timeout_ms);

/* To be called before @command runs. */
void leftovers_open(struct leftovers *leftovers, pid_t command);

/* Gives processes that are starting or ending a moment to get there, while it calls @serve. */
void leftovers_settle(const struct leftovers *leftovers, leftovers_serve_call *serve, void *arg);

/* Also gives @call, unless it is NULL, each one's pid, or a thread's if the main one has ended. */
struct census leftovers_count(const struct leftovers *leftovers, proc_task_call *call, void *arg);

#endif
