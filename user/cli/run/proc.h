/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What /proc tells of a process, which may be gone or may keep its secrets. */
#ifndef TV_CLI_RUN_PROC_H
#define TV_CLI_RUN_PROC_H

#include <sys/types.h>

#include <tracevet/types.h>

#define PROC_NAME_SIZE 16

struct proc_status {
	char name[PROC_NAME_SIZE];
	char state; /* as ps shows it */
	pid_t parent;
	u64 cpu_ticks; /* with those of the children that it has waited for */
	u64 start_ticks;
};

/* A file in a process's memory. */
struct mapping {
	pid_t pid;
	u64 start, end;
	u64 inode;
	const char *path; /* as that process sees it */
};

typedef void proc_task_call(void *arg, pid_t pid);
typedef void proc_mapping_call(void *arg, const struct mapping *mapping, bool is_code);

/* @pid may be a thread's. Returns false if it is gone. */
bool proc_read_status(pid_t pid, struct proc_status *status);

void proc_for_each_thread(pid_t pid, proc_task_call *call, void *arg);

/* Returns false if it may not look. */
bool proc_for_each_mapping(pid_t pid, proc_mapping_call *call, void *arg);

/* Of one @thread. Returns false if the kernel does not list them. */
bool proc_for_each_child(pid_t thread, proc_task_call *call, void *arg);

#endif
