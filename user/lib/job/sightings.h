/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Holds what the kernel saw each process map against what its shim announced, and notes the rest. */
#ifndef TV_JOB_SIGHTINGS_H
#define TV_JOB_SIGHTINGS_H

#include "lib/job/libraries.h"
#include "lib/job/mappings.h"

struct tv_sightings {
	struct tv_libraries *libs;
	struct tv_mappings mappings;
	struct tv_error no_mappings; /* why not, or empty */
	void *processes; /* the living ones, by pid */

	/* The command, if it was probed with no help from the shim. */
	pid_t static_pid;
	const struct tv_binary *static_file;

	/* The first of each kind of place that could hide a library. */
	char privileged[TV_PROC_NAME_SIZE];
	const struct tv_binary *unread;
	bool is_out_of_memory;
};

/* Gaps go to @libs. It wakes @epoll, with the data -1, when there is something to update. */
void tv_sightings_open(struct tv_sightings *sightings, struct tv_libraries *libs, int epoll);
void tv_sightings_update(struct tv_sightings *sightings);

/* @pid is about to execute @file, which has been probed. */
void tv_sightings_expect_static(struct tv_sightings *sightings, pid_t pid,
				const struct tv_binary *file);

/* The shim of @pid, which is waiting, has sent @file, or has failed to send the one at @address. */
void tv_sightings_announced(struct tv_sightings *sightings, pid_t pid,
			    const struct tv_binary *file);
void tv_sightings_unsent(struct tv_sightings *sightings, pid_t pid, u64 address);

/* Notes the gaps of the processes that are left; then adds the `mappings` sources, if any. */
void tv_sightings_close(struct tv_sightings *sightings);
void tv_sightings_report(const struct tv_sightings *sightings, struct tv_counters *set);

#endif
