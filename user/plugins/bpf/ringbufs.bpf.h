/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * For counters.bpf.c: the BPF ring buffers, whose they are, and what they drop.
 *
 * Only fexit can see a drop. A kprobe's program is skipped inside a tracepoint's, a kprobe's or a
 * perf event's, which is where most reservations are made.
 */
#ifndef TV_BPF_RINGBUFS_BPF_H
#define TV_BPF_RINGBUFS_BPF_H

#include <tracevet/ringbufs.h>

#include "plugins/bpf/events.bpf.h"

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct bpf_map {
	enum bpf_map_type map_type;
	u32 max_entries, id;
	char name[BPF_OBJ_NAME_LEN];
	struct {
		s64 counter;
	} refcnt;
};

struct bpf_ringbuf_map {
	void *rb;
};

#pragma clang attribute pop

struct ringbuf {
	struct bpf_map *map;
	u32 id;
	struct tv_rule_ctx labels;
};

/* By the address of the map's struct bpf_ringbuf. An entry outlives its map, which saves a hook. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1); /* set by the loader */
	__uint(key_size, sizeof(u64));
	__uint(value_size, sizeof(struct ringbuf));
} ringbufs SEC(".maps");

const volatile u32 ringbuf_page_size; /* 0 if drops are not wanted */

u32 ringbuf_marks; /* the job's enum tv_ringbuf_marks */

static __noinline void tell_of_recorder(struct task_struct *task, bool traces);

static u64 key_of(struct bpf_map *map)
{
	return (u64)BPF_CORE_READ((struct bpf_ringbuf_map *)map, rb);
}

/* A map gives up its id before it is freed. */
static bool is_live(const struct ringbuf *ringbuf, u64 key)
{
	struct bpf_map *map = ringbuf->map;

	return BPF_CORE_READ(map, id) == ringbuf->id && key_of(map) == key;
}

static const struct ringbuf *ringbuf_at(u64 key)
{
	const struct ringbuf *ringbuf = bpf_map_lookup_elem(&ringbufs, &key);

	return ringbuf && is_live(ringbuf, key) ? ringbuf : NULL;
}

static long forget_if_freed(void *map, const u64 *key, const struct ringbuf *ringbuf, void *unused)
{
	if (!is_live(ringbuf, *key))
		bpf_map_delete_elem(map, key);
	return 0;
}

static long answer_for_ringbuf(void *map, const u64 *key, struct ringbuf *ringbuf, void *unused)
{
	if (is_live(ringbuf, *key))
		add_to_row(&ringbuf->labels, TV_DOMAIN_BPF, TV_BPF_RINGBUF_DROPS, 0);
	return 0;
}

static long keep_ringbufs_path(void *map, const u64 *key, const struct ringbuf *ringbuf,
			       void *unused)
{
	if (is_live(ringbuf, *key))
		keep_path(ringbuf->labels.cgroup);
	return 0;
}

/* Fills in the zeroed @ringbuf, and returns whether @map is a ring buffer whose drops are wanted. */
static __noinline bool describe_ringbuf(struct ringbuf *ringbuf, struct bpf_map *map,
					struct task_struct *task)
{
	static const char own[] = TV_OWN_RINGBUF;
	char *name = ringbuf->labels.key.pmu;

	if (BPF_CORE_READ(map, map_type) != BPF_MAP_TYPE_RINGBUF)
		return false;
	bpf_probe_read_kernel_str(name, BPF_OBJ_NAME_LEN, map->name);
	ringbuf->map = map;
	ringbuf->id = BPF_CORE_READ(map, id);
	ringbuf->labels.buffers.ring = BPF_CORE_READ(map, max_entries) / ringbuf_page_size + 1;
	return (!job_only || bpf_strncmp(name, BPF_OBJ_NAME_LEN, own)) &&
	       label_program(&ringbuf->labels, task);
}

/* Returns false if there is no room. */
static __noinline bool remember_ringbuf(const struct ringbuf *ringbuf)
{
	const u64 key = key_of(ringbuf->map);

	if (!(int)bpf_map_update_elem(&ringbufs, &key, ringbuf, BPF_ANY))
		return true;
	bpf_for_each_map_elem(&ringbufs, forget_if_freed, NULL, 0);
	return !(int)bpf_map_update_elem(&ringbufs, &key, ringbuf, BPF_ANY);
}

static void mark_job(u32 marks)
{
	if (!job_only)
		return;
	__sync_fetch_and_or(&ringbuf_marks, marks);
	tell_of_recorder(current_task(), false);
}

/* security_bpf_map(map, mode) precedes each new descriptor. */
static __always_inline int on_map_open(const u64 *args)
{
	struct bpf_map *map = (void *)args[0];
	struct ringbuf ringbuf = {};

	if (tv_map_is_new(BPF_CORE_READ(map, refcnt.counter)) &&
	    describe_ringbuf(&ringbuf, map, current_task()))
		mark_job(remember_ringbuf(&ringbuf) ? TV_RINGBUF_MADE : TV_RINGBUF_NO_ROOM);
	return 0;
}

/* bpf_map_mmap(file, vma), by which a ring buffer's reader begins. */
static __always_inline int on_map_mmap(const u64 *args)
{
	struct file *file = (void *)args[0];
	struct bpf_map *map = BPF_CORE_READ(file, private_data);
	struct ringbuf ringbuf = {};

	if (job_only && describe_ringbuf(&ringbuf, map, current_task()))
		mark_job(ringbuf_at(key_of(map)) ? 0 : TV_RINGBUF_BORROWED);
	return 0;
}

/* For the iterators: a ring buffer that is older than the hooks belongs to its first holder. */
static __noinline void adopt_ringbuf(struct file *file, struct task_struct *holder)
{
	static const char wanted[] = "bpf-map";
	struct bpf_map *map = BPF_CORE_READ(file, private_data);
	char name[sizeof(wanted) + 1] = {};
	struct ringbuf ringbuf = {};

	if (!ringbuf_page_size)
		return;
	bpf_probe_read_kernel_str(name, sizeof(name),
				  BPF_CORE_READ(file, f_path.dentry, d_name.name));
	if (!bpf_strncmp(name, sizeof(name), wanted) && describe_ringbuf(&ringbuf, map, holder) &&
	    !ringbuf_at(key_of(map)))
		remember_ringbuf(&ringbuf);
}

/* __bpf_ringbuf_reserve(rb, size) serves all three helpers. */
SEC("fexit/__bpf_ringbuf_reserve")
int fexit_reserve(void *ctx)
{
	const struct ringbuf *ringbuf;
	struct tv_rule_ctx nobody = {};
	u64 record = 0, key = 0;

	bpf_get_func_ret(ctx, &record);
	if (record || !started)
		return 0;
	bpf_get_func_arg(ctx, 0, &key);
	ringbuf = ringbuf_at(key);
	if (ringbuf)
		tv_rule_count(&ringbuf->labels, TV_DOMAIN_BPF, TV_BPF_RINGBUF_DROPS, 1);
	else if (label_program(&nobody, NULL))
		tv_rule_count(&nobody, TV_DOMAIN_BPF, TV_BPF_RINGBUF_DROPS, 1);
	return 0;
}

#endif
