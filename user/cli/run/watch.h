/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* --ipt and --cuda: puts the shim into the job, answers it, and notices where it is missing. */
#ifndef TV_CLI_RUN_WATCH_H
#define TV_CLI_RUN_WATCH_H

#include "cli/run/leftovers.h"
#include "cli/run/sightings.h"

/* All zeros to begin with. */
struct watch {
	bool is_active;
	int events; /* readable when watch_step() has something to do */
	int listener;
	struct libraries libs;
	struct sightings sightings;
	struct leftovers leftovers;
};

/* Changes the environment for the job. What cannot be watched is left for watch_read() to tell. */
void watch_open(struct watch *watch, unsigned int wanted);

/* To be called before @pid executes the command @name. */
void watch_command(struct watch *watch, pid_t pid, const char *name);
void watch_step(struct watch *watch);

/*
 * Adds the rows and sources, once the command has ended. If it has left processes that are busy,
 * this first gives them a moment to load their libraries or to end.
 */
int watch_read(struct watch *watch, struct tv_counters *set, struct tv_error *err);

/* How many processes had libipt watched (TV_DOMAIN_IPT), or a runtime probed (TV_DOMAIN_CUDA). */
size_t watch_nr_processes(const struct watch *watch, enum tv_domain domain);

/* Returns once every probe is gone. */
void watch_close(const struct watch *watch);

#endif
