/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Holds what the kernel saw each process map against what its shim announced, and notes the rest. */
#ifndef TV_CLI_RUN_SIGHTINGS_H
#define TV_CLI_RUN_SIGHTINGS_H

#include "cli/run/libraries.h"
#include "cli/run/mappings.h"

struct sightings {
	struct libraries *libs;
	struct mappings mappings;
	struct tv_error no_mappings; /* why not, or empty */
	void *processes; /* the living ones, by pid */

	/* The command, if it was probed with no help from the shim. */
	pid_t static_pid;
	const struct file *static_file;

	/* The first of each kind of place that could hide a library. */
	char privileged[PROC_NAME_SIZE];
	const struct file *unread;
	bool is_out_of_memory;
};

/* Gaps go to @libs. It wakes @epoll, with the data -1, when there is something to update. */
void sightings_open(struct sightings *sightings, struct libraries *libs, int epoll);
void sightings_update(struct sightings *sightings);

/* @pid is about to execute @file, which has been probed. */
void sightings_expect_static(struct sightings *sightings, pid_t pid, const struct file *file);

/* The shim of @pid, which is waiting, has sent @file, or has failed to send the one at @address. */
void sightings_announced(struct sightings *sightings, pid_t pid, const struct file *file);
void sightings_unsent(struct sightings *sightings, pid_t pid, u64 address);

/* Notes the gaps of the processes that are left; then adds the `mappings` sources, if any. */
void sightings_close(struct sightings *sightings);
void sightings_report(const struct sightings *sightings, struct tv_counters *set);

#endif
