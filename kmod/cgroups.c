// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* cgroup_path() takes a lock. But cgroup2 allows no renaming, so its names can be read without. */
#include <linux/cgroup.h>

#include "cgroups.h"

#ifdef CONFIG_CGROUPS
struct cgroup *tv_cgroup_of(const struct task_struct *task)
{
	return rcu_dereference(task->cgroups)->dfl_cgrp;
}

struct cgroup *tv_cgroup_get(struct cgroup *cgroup)
{
	return cgroup && cgroup_tryget(cgroup) ? cgroup : NULL;
}

void tv_cgroup_put(struct cgroup *cgroup)
{
	if (cgroup)
		cgroup_put(cgroup);
}

/* The root is at level 0. Returns NULL below @cgroup itself. */
static const char *name_at(struct cgroup *cgroup, int level)
{
	const struct cgroup *ancestor = cgroup_ancestor(cgroup, level);

	return ancestor ? (const char __force *)ancestor->kn->name : NULL;
}
#else
struct cgroup *tv_cgroup_of(const struct task_struct *task)
{
	return NULL;
}

struct cgroup *tv_cgroup_get(struct cgroup *cgroup)
{
	return NULL;
}

void tv_cgroup_put(struct cgroup *cgroup)
{
}

static const char *name_at(struct cgroup *cgroup, int level)
{
	return NULL;
}
#endif

const char *tv_cgroup_path(struct cgroup *cgroup, char path[static TV_CGROUP_SIZE])
{
	const char *name;
	size_t len = 0;

	strscpy(path, cgroup ? "/" : "", TV_CGROUP_SIZE);
	for (int level = 1; cgroup && (name = name_at(cgroup, level)); level++) {
		if (len + 1 + strlen(name) >= TV_CGROUP_SIZE)
			break;
		path[len++] = '/';
		len += strscpy(path + len, name, TV_CGROUP_SIZE - len);
	}
	return path;
}

bool tv_cgroup_is_under(struct cgroup *cgroup, const char *path)
{
	for (int level = 1; cgroup && path[0] == '/' && path[1]; level++) {
		const char *name = name_at(cgroup, level);
		const size_t len = strcspn(++path, "/");

		if (!name || strncmp(name, path, len) != 0 || name[len])
			return false;
		path += len;
	}
	return cgroup;
}
