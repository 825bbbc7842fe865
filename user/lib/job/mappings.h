/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The kernel's word on which files the job maps as code. It comes too late to put probes in, but
 * it covers the processes that the shim never enters.
 */
#ifndef TV_JOB_MAPPINGS_H
#define TV_JOB_MAPPINGS_H

#include "lib/base/error.h"
#include "lib/job/proc.h"

struct tv_mappings {
	struct ring *rings; /* one for each CPU */
	size_t nr_rings;
	bool has_lost;
};

/* What a process can do to its mappings. */
struct tv_mapping_calls {
	void (*mapped)(void *arg,
		       const struct tv_mapping *mapping); /* its inode is 0 for no file */
	void (*forked)(void *arg, pid_t parent, pid_t child);
	void (*executed)(void *arg, pid_t pid, const char *name);
	void (*ended)(void *arg, pid_t pid); /* or the kernel has stopped telling of it */
};

/* Covers processes that are started from now on, and wakes @epoll with the data -1. */
int tv_mappings_open(struct tv_mappings *mappings, int epoll, struct tv_error *err);

/* Tells all that has happened so far, in order. */
void tv_mappings_drain(struct tv_mappings *mappings, const struct tv_mapping_calls *calls,
		       void *arg);

/* After the last drain: whether it left anything out. */
bool tv_mappings_are_incomplete(const struct tv_mappings *mappings);

#endif
