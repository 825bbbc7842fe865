/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* For counters.bpf.c: the paths of cgroups, which are often gone before the loader hears of them. */
#ifndef TV_BPF_CGROUPS_BPF_H
#define TV_BPF_CGROUPS_BPF_H

#include <bpf/bpf_core_read.h>

#include "plugins/bpf/kernel.h"
#include "plugins/bpf/notes.bpf.h"

struct kept_path {
	char text[TV_CGROUP_SIZE];
	u32 payer;
	u32 generation; /* in which it was last needed */
	bool is_whole;
};

/* By the cgroup's id. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1); /* set by the loader */
	__type(key, u64);
	__type(value, struct kept_path);
} paths SEC(".maps");

struct quota paths_quota;
static struct kept_path blank_path; /* too large for the stack */
char found_path[TV_CGROUP_SIZE]; /* the result of find_path */

/* Goes through the path of a cgroup other than the root, a byte at a time. */
struct path_walk {
	struct cgroup *cgroup;
	const char *rest; /* of the name at that level, or NULL before the first */
	int level;
	char *text;
	u32 whole; /* bytes up to the end of the last whole name */
	bool matches;
};

static char next_byte(struct path_walk *walk)
{
	struct cgroup *cgroup = walk->cgroup, *ancestor;
	char byte = 0;

	/*
	 * Reading NULL gives 0. It must not be tested for: older verifiers go through a loop's body only
	 * once, and would remove the branch that the first round does not take.
	 */
	bpf_probe_read_kernel(&byte, 1, walk->rest++);
	if (byte || walk->level >= BPF_CORE_READ(cgroup, level))
		return byte;
	walk->level++;
	bpf_probe_read_kernel(&ancestor, sizeof(void *),
			      (void **)((void *)cgroup + bpf_core_field_offset(cgroup->ancestors)) +
				      walk->level);
	walk->rest = BPF_CORE_READ(ancestor, kn, name);
	return '/';
}

static long copy_byte(u64 index, struct path_walk *walk)
{
	const char byte = next_byte(walk);

	if (index >= TV_CGROUP_SIZE)
		return 1;
	if (!byte || byte == '/')
		walk->whole = (u32)index;
	walk->text[index] = byte;
	return !byte;
}

static __always_inline void write_path(struct kept_path *path, struct cgroup *cgroup)
{
	struct path_walk walk = { .cgroup = cgroup, .text = path->text };
	u64 len;

	bpf_loop(TV_CGROUP_SIZE, copy_byte, &walk, 0);
	len = walk.whole ?: 1;
	asm volatile("" : "+r"(len));
	path->text[0] = '/';
	if (len < TV_CGROUP_SIZE)
		path->text[len] = '\0';
	path->is_whole = true;
}

/* Returns whether the path is kept, as it then is until the generation after this one. */
static __always_inline bool keep_path(u64 id)
{
	struct kept_path *path = bpf_map_lookup_elem(&paths, &id);

	if (path)
		path->generation = generation;
	return path;
}

/* Returns the id under which find_path has the cgroup at @address, or 0. */
__noinline u64 name_cgroup(u64 address, u32 payer)
{
	struct cgroup *cgroup = (void *)address;
	const u64 id = BPF_CORE_READ(cgroup, kn, id);
	struct kept_path *path;

	if (keep_path(id))
		return id;
	if (!id || !quota_allows(&paths_quota, PATHS_LIMIT, payer))
		return 0;
	if ((int)bpf_map_update_elem(&paths, &id, &blank_path, BPF_NOEXIST))
		return id;
	path = bpf_map_lookup_elem(&paths, &id);
	if (!path)
		return 0;
	path->generation = generation;
	path->payer = payer;
	quota_take(&paths_quota, payer);
	write_path(path, cgroup);
	return id;
}

/* Empty, or a path with a slash before each name. */
const volatile char job_cgroup[TV_CGROUP_SIZE];

static long match_byte(u64 index, struct path_walk *walk)
{
	const char byte = next_byte(walk);

	if (index >= TV_CGROUP_SIZE)
		return 1;
	walk->matches = !job_cgroup[index] && (!byte || byte == '/');
	return !byte || byte != job_cgroup[index];
}

__noinline int is_in_job_cgroup(u64 address)
{
	struct path_walk walk = { .cgroup = (void *)address };

	if (!job_cgroup[1])
		return true;
	bpf_loop(TV_CGROUP_SIZE, match_byte, &walk, 0);
	return walk.matches;
}

/* The argument is an id. */
SEC("raw_tp")
int find_path(struct bpf_raw_tracepoint_args *ctx)
{
	const u64 id = ctx->args[0];
	const struct kept_path *path = bpf_map_lookup_elem(&paths, &id);

	found_path[0] = '\0';
	if (path && path->is_whole)
		bpf_probe_read_kernel_str(found_path, sizeof(found_path), path->text);
	return 0;
}

static long sweep_path(void *map, const u64 *id, const struct kept_path *path, void *unused)
{
	const u32 payer = path->payer;

	if (path->is_whole && generation - path->generation > 1 &&
	    !(int)bpf_map_delete_elem(&paths, id))
		quota_give_back(&paths_quota, payer);
	return 0;
}

#endif
