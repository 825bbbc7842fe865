/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The cgroup that a job is to include, from the way that people write it. */
#ifndef TV_JOB_CGROUP_H
#define TV_JOB_CGROUP_H

#include <tracevet/owner.h>

#include "lib/base/error.h"

/*
 * Makes @path the path below the cgroup2 root, which need not exist yet. @text may start with the
 * mount point, or with "0::" as in /proc/PID/cgroup.
 */
int tv_cgroup_parse(char path[static TV_CGROUP_SIZE], const char *text, struct tv_error *err);

/* Fails where this process would name cgroups otherwise than the kernel's counts do. */
int tv_cgroup_check_namespace(struct tv_error *err);

#endif
