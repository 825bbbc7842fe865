/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A task's place in the cgroup2 hierarchy. NULL is no known place. All of it is safe in NMI. */
#ifndef TV_CGROUPS_H
#define TV_CGROUPS_H

#include <tracevet/owner.h>

struct cgroup;
struct task_struct;

/* Needs rcu_read_lock(), which keeps the result. */
struct cgroup *tv_cgroup_of(const struct task_struct *task);

/* Keeps @cgroup and its path past the RCU section and past its removal, and returns it. */
struct cgroup *tv_cgroup_get(struct cgroup *cgroup);
/* Not for NMI. */
void tv_cgroup_put(struct cgroup *cgroup);

/* Returns @path, which is empty for NULL. */
const char *tv_cgroup_path(struct cgroup *cgroup, char path[static TV_CGROUP_SIZE]);
/* Whether @cgroup is at or below @path, which has a slash before each name. */
bool tv_cgroup_is_under(struct cgroup *cgroup, const char *path);

#endif
