/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The kernel's word on which files the job maps as code. It comes too late to put probes in, but
 * it covers the processes that the shim never enters.
 */
#ifndef TV_CLI_RUN_MAPPINGS_H
#define TV_CLI_RUN_MAPPINGS_H

#include "cli/run/proc.h"
#include "lib/base/error.h"

struct mappings {
	struct ring *rings; /* one for each CPU */
	size_t nr_rings;
	bool has_lost;
};

/* What a process can do to its mappings. */
struct mapping_calls {
	void (*mapped)(void *arg, const struct mapping *mapping); /* its inode is 0 for no file */
	void (*forked)(void *arg, pid_t parent, pid_t child);
	void (*executed)(void *arg, pid_t pid, const char *name);
	void (*ended)(void *arg, pid_t pid); /* or the kernel has stopped telling of it */
};

/* Covers processes that are started from now on, and wakes @epoll with the data -1. */
int mappings_open(struct mappings *mappings, int epoll, struct tv_error *err);

/* Tells all that has happened so far, in order. */
void mappings_drain(struct mappings *mappings, const struct mapping_calls *calls, void *arg);

/* After the last drain: whether it left anything out. */
bool mappings_are_incomplete(const struct mappings *mappings);

#endif
