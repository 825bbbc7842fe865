/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What /proc tells of a process, which may be gone or may keep its secrets. */
#ifndef TV_JOB_PROC_H
#define TV_JOB_PROC_H

#include <sys/types.h>

#include <tracevet/types.h>

#define TV_PROC_NAME_SIZE 16

struct tv_proc_status {
	char name[TV_PROC_NAME_SIZE];
	char state; /* as ps shows it */
	pid_t parent;
	u64 cpu_ticks; /* with those of the children that it has waited for */
	u64 start_ticks;
};

/* A file in a process's memory. */
struct tv_mapping {
	pid_t pid;
	u64 start, end;
	u64 inode;
	const char *path; /* as that process sees it */
};

typedef void tv_proc_task_call(void *arg, pid_t pid);
typedef void tv_proc_mapping_call(void *arg, const struct tv_mapping *mapping, bool is_code);

/* @pid may be a thread's. Returns false if it is gone. */
bool tv_proc_read_status(pid_t pid, struct tv_proc_status *status);

void tv_proc_for_each_thread(pid_t pid, tv_proc_task_call *call, void *arg);

/* Returns false if it may not look. */
bool tv_proc_for_each_mapping(pid_t pid, tv_proc_mapping_call *call, void *arg);

/* Of one @thread. Returns false if the kernel does not list them. */
bool tv_proc_for_each_child(pid_t thread, tv_proc_task_call *call, void *arg);

#endif
