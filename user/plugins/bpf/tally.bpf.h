/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* For counters.bpf.c: whom a count is put down to, and the row that it goes into. */
#ifndef TV_BPF_TALLY_BPF_H
#define TV_BPF_TALLY_BPF_H

#include <linux/bpf.h>
#include <linux/errno.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#include <tracevet/rules.h>

#include "plugins/bpf/kernel.h"
#include "plugins/bpf/rows.h"

#define MAX_ANCESTORS 4096

/* The labels of a count; add_to_row() fills in the rest of a copy. */
struct tv_rule_ctx {
	struct row_key key;
	struct tv_buffers buffers;
};

/* The programs that have rows of their own. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, TV_MAX_PROGRAMS);
	__type(key, char[TV_PROGRAM_SIZE]);
	__type(value, u8);
} programs SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MAX_ROWS);
	__type(key, struct row_key);
	__type(value, u32);
} row_index SEC(".maps");

const volatile bool job_only;

struct row rows[MAX_ROWS];
u32 nr_rows; /* may pass MAX_ROWS */
u64 dropped[TV_NR_SOURCES]; /* for want of room */
int loader_tgid; /* as the kernel knows it, whatever the loader's pid namespace */

static bool may_have_row(const struct row_key *key)
{
	const u8 present = 1;
	long err;

	if (nr_rows >= MAX_NAMED_ROWS || !key->program[0])
		return false;
	if (bpf_map_lookup_elem(&programs, key->program))
		return true;
	err = bpf_map_update_elem(&programs, key->program, &present, BPF_NOEXIST);
	return (int)err != -E2BIG;
}

/* Two CPUs may both make a row for @key. The loader adds them up. */
static u32 index_of(struct row_key *key)
{
	const u32 *known = bpf_map_lookup_elem(&row_index, key);
	u32 index;

	if (!known && !may_have_row(key)) {
		__builtin_memset(key->program, 0, sizeof(key->program));
		known = bpf_map_lookup_elem(&row_index, key);
	}
	if (known)
		return *known;
	if (nr_rows >= MAX_ROWS)
		return MAX_ROWS;
	index = __sync_fetch_and_add(&nr_rows, 1);
	if (index < MAX_ROWS) {
		rows[index].key = *key;
		bpf_map_update_elem(&row_index, key, &index, BPF_NOEXIST);
	}
	return index;
}

/* Not static, so that the verifier checks it once for a program and not once for each call. */
__noinline int add_to_row(const struct tv_rule_ctx *labels, u32 domain, u32 code, u64 n)
{
	struct row_key key;
	u64 index;

	if (!labels)
		return -EINVAL;
	key = labels->key;
	key.domain = domain;
	key.code = code;
	index = index_of(&key);
	if (index >= MAX_ROWS)
		return -ENOSPC;
	if (tv_shows_buffers(domain, code))
		rows[index].buffers = labels->buffers;
	rows[index].last_ns = bpf_ktime_get_boot_ns();
	/* An atomic whose result is used is a full barrier, which publishes the key. */
	return __sync_fetch_and_add(&rows[index].count, n) == 0;
}

static __always_inline void tv_rule_count(const struct tv_rule_ctx *ctx, enum tv_domain domain,
					  u32 code, u64 n)
{
	if (add_to_row(ctx, domain, code, n) < 0)
		__sync_fetch_and_add(&dropped[tv_source_of(domain, code)], 1);
}

struct ancestry {
	struct task_struct *task;
	bool found;
};

static long step_to_parent(u32 depth, struct ancestry *walk)
{
	struct task_struct *task = walk->task;
	int tgid;

	task = BPF_CORE_READ(task, real_parent);
	tgid = BPF_CORE_READ(task, tgid);
	walk->task = task;
	walk->found = tgid == loader_tgid;
	return walk->found || !tgid;
}

static bool is_watched(struct task_struct *task)
{
	struct ancestry walk = { .task = task };

	if (!job_only)
		return true;
	bpf_loop(MAX_ANCESTORS, step_to_parent, &walk, 0);
	return walk.found;
}

static struct task_struct *current_task(void)
{
	return (struct task_struct *)bpf_get_current_task();
}

/* Returns whether @task's counts are wanted. Without a @task they get no name. */
static bool label_program(struct tv_rule_ctx *labels, struct task_struct *task)
{
	if (!task || task == TASK_TOMBSTONE)
		return !job_only;
	BPF_CORE_READ_STR_INTO(&labels->key.program, task, group_leader, comm);
	return is_watched(task);
}

/* @holder stands in for an owner that has exited. */
static __noinline bool label_event(struct tv_rule_ctx *labels, struct perf_event *event,
				   struct task_struct *holder)
{
	struct task_struct *owner = BPF_CORE_READ(event, owner);

	bpf_probe_read_kernel_str(labels->key.pmu, sizeof(labels->key.pmu),
				  BPF_CORE_READ(event, pmu, name));
	labels->key.kind =
		tv_kind_of(BPF_CORE_READ(event, attr.type), BPF_CORE_READ(event, attr.config));
	return label_program(labels, owner ? owner : holder);
}

#endif
