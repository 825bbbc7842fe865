/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* --ipt and --cuda: puts the shim into the job, answers it, and notices where it is missing. */
#ifndef TV_JOB_SHIM_H
#define TV_JOB_SHIM_H

#include "lib/job/leftovers.h"
#include "lib/job/sightings.h"

/* All zeros to begin with. */
struct tv_shim {
	bool is_active;
	int events; /* readable when tv_shim_step() has something to do */
	int listener;
	struct tv_libraries libs;
	struct tv_sightings sightings;
	struct tv_leftovers leftovers;
};

/* Changes the environment for the job. What cannot be watched is left for tv_shim_read() to tell. */
void tv_shim_open(struct tv_shim *shim, unsigned int wanted);

/* To be called before @pid executes the command @name. */
void tv_shim_command(struct tv_shim *shim, pid_t pid, const char *name);
void tv_shim_step(struct tv_shim *shim);

/*
 * Adds the rows and sources, once the command has ended. If it has left processes that are busy,
 * this first gives them a moment to load their libraries or to end.
 */
int tv_shim_read(struct tv_shim *shim, struct tv_counters *set, struct tv_error *err);

/* Returns once every probe is gone. */
void tv_shim_close(const struct tv_shim *shim);

#endif
