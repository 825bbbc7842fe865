/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The plugin that counts failing CUDA runtime calls. A process has at most one open. */
#ifndef TV_JOB_PROBER_H
#define TV_JOB_PROBER_H

#include <sys/types.h>

#include "lib/counters/counters.h"
#include "lib/job/contents.h"

#define TV_CUDA_PLUGIN "tracevet-cuda.so"
#define TV_CUDA_SYMBOL "tv_cuda_prober"

struct tv_program {
	char name[TV_PROGRAM_SIZE];
};

struct tv_prober {
	/* Returns the name of the method, or NULL. It may fork, so the caller has no threads yet. */
	const char *(*open)(struct tv_error *err);
	/* Returns the runtime's number, from 1 up, or -1. @contents has to outlast the prober. */
	int (*add)(int fd, const struct tv_contents *contents, struct tv_error *err);
	/* Probes all threads of @pid, but not its children. Asking again replaces the probes. */
	int (*attach)(u32 runtime, pid_t pid, u16 program, struct tv_error *err);
	/* Adds rows, labelled from @programs, and counts in @missed the failures that found no room. */
	int (*read)(struct tv_counters *set, const struct tv_program *programs, u64 *missed,
		    struct tv_error *err);
	/* Returns once every probe is gone. */
	void (*close)(void);
};

#endif
