/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The kernel's word on which files the job maps as code. It comes too late to put probes in, but
 * it covers the processes that the shim never enters.
 */
#ifndef TV_CLI_RUN_MAPPINGS_H
#define TV_CLI_RUN_MAPPINGS_H

#include <sys/types.h>

#include "lib/base/error.h"

struct mappings {
	struct perf_event_mmap_page **rings; /* one for each CPU */
	size_t nr_rings;
	u64 lost; /* records */
};

/* A NULL @path says that @pid has forked, and so handed all its mappings to a child. */
typedef void mapping_call(void *arg, pid_t pid, const char *path);

/* Covers processes that are started from now on, and wakes @epoll with the data -1. */
int mappings_open(struct mappings *mappings, int epoll, struct tv_error *err);
void mappings_drain(struct mappings *mappings, mapping_call *call, void *arg);

#endif
