/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A runtime has some 400 functions, and removing a probe waits for grace periods worth 0.1 s. So a
 * method is a way to put all of them into one process, and take them out, in one step.
 */
#ifndef TV_CUDA_METHOD_H
#define TV_CUDA_METHOD_H

#include <stdint.h>
#include <sys/stat.h>

#include "lib/job/prober.h"

struct runtime {
	u16 number;
	int fd;
	char path[32]; /* by way of @fd, so it outlives the file's name */
	dev_t device;
	ino_t inode;
	const struct tv_contents *contents;
	unsigned int nr_processes;
	struct trace_event *event; /* tracefs's own */
};

struct process {
	pid_t pid;
	int pidfd;
	u16 program;
};

/* Where the BPF program counts. */
struct counts {
	int failures; /* the map */
	const u64 *missed;
};

struct method {
	const char *name;
	/* Cleans up after itself if it fails; errno is then EOPNOTSUPP if the kernel is too old. */
	int (*open)(struct counts *counts, struct tv_error *err);
	/* Returns a descriptor for detach(), or -1 with errno set. */
	int (*attach)(struct runtime *runtime, const struct process *process);
	void (*detach)(int fd);
	/* Optional: gives up what was kept for a runtime that no process uses now. */
	void (*release)(struct runtime *runtime);
	void (*close)(void);
};

extern const struct method multi_method, tracefs_method;

/* Calls @work in a thread of its own, so that its waits overlap each other and the job. */
void background_run(void (*work)(intptr_t arg), intptr_t arg);
void background_wait(void);

#endif
