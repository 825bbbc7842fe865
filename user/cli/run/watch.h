/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* --ipt and --cuda: puts the shim into the job, answers it, and notices where it is missing. */
#ifndef TV_CLI_RUN_WATCH_H
#define TV_CLI_RUN_WATCH_H

#include "cli/run/libraries.h"
#include "cli/run/mappings.h"

struct mapping {
	pid_t pid;
	const struct file *file;
};

/* All zeros to begin with. */
struct watch {
	bool is_active;
	int events; /* readable when watch_step() has something to do */
	int listener;
	struct libraries libs;

	struct mappings mappings;
	struct tv_error no_mappings; /* why not, or empty */

	/* Files with a library in them that a process has mapped, and the shim not yet announced. */
	struct mapping unannounced[1024];
	size_t nr_unannounced;

	struct mapping static_command; /* if it was probed with no help from the shim */
};

/* Changes the environment for the job. What cannot be watched is left for watch_read() to tell. */
void watch_open(struct watch *watch, unsigned int wanted);

/* To be called before @pid executes the command @name. */
void watch_command(struct watch *watch, pid_t pid, const char *name);
void watch_step(struct watch *watch);

/* Adds the rows and sources. */
int watch_read(struct watch *watch, struct tv_counters *set, struct tv_error *err);

/* Returns once every probe is gone. */
void watch_close(const struct watch *watch);

#endif
