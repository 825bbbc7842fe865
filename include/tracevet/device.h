/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* /dev/tracevet takes report lines (<tracevet/report.h>) and requests. */
#ifndef TRACEVET_DEVICE_H
#define TRACEVET_DEVICE_H

#include <linux/ioctl.h>

#include <tracevet/owner.h>

#define TV_DEVICE "tracevet"

/*
 * Returns a descriptor that reads as an errors file followed by a sources file, with the kernel's
 * counts for the caller's descendants alone. Counting ends when it is closed.
 */
#define TV_IOC_WATCH_JOB _IO('t', 0xe7)

/* What else a job can be. */
struct tv_scope {
	/* -1, or a Unix socket whose peer stands in for the caller. That needs CAP_PERFMON. */
	s32 peer;
	/* Empty, or a path below the cgroup2 root. All tasks in and below it belong to the job too. */
	char cgroup[TV_CGROUP_SIZE];
};

#define TV_IOC_WATCH_SCOPE _IOW('t', 0xe9, struct tv_scope)

/* A process of a job that has given a perf event a ring. It may be told of more than once. */
struct tv_recorder {
	s32 pid; /* as the job's watcher knows it, or 0 if that cannot see it */
	u32 traces; /* 1 if the event's PMU writes to an AUX buffer */
	char program[TV_PROGRAM_SIZE];
};

/* For a job's descriptor, which polls as readable while one is waiting. Else it gives EAGAIN. */
#define TV_IOC_NEXT_RECORDER _IOR('t', 0xe8, struct tv_recorder)

#endif
