/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* For counters.bpf.c: whom a count is put down to, and the row that it goes into. */
#ifndef TV_BPF_TALLY_BPF_H
#define TV_BPF_TALLY_BPF_H

#include <linux/bpf.h>
#include <linux/errno.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#include <tracevet/rules.h>

#include "plugins/bpf/cgroups.bpf.h"

#define MAX_ANCESTORS 4096
#define MAX_USER_NAMESPACES 33

/* The labels of a count; add_to_row() fills in the rest of a copy of the key. */
struct tv_rule_ctx {
	struct row_key key;
	struct tv_owner owner;
	u64 cgroup; /* a result of name_cgroup(); labels that last need keep_path() */
	struct tv_buffers buffers;
};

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
u64 watcher; /* the address of the struct pid whose descendants are the job */

/* Two CPUs may both make a row for @key. The loader adds them up. */
static u32 index_of(struct row_key *key)
{
	const u32 *known = bpf_map_lookup_elem(&row_index, key);
	u32 index;

	if (!known && nr_rows >= MAX_NAMED_ROWS) {
		__builtin_memset(key->pmu, 0, sizeof(key->pmu));
		__builtin_memcpy(key->pmu, TV_OTHER, sizeof(TV_OTHER));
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

/* These two have frames of their own, since a chain of calls has only 512 bytes of stack. */
static __noinline u64 row_of(const struct tv_rule_ctx *labels, u32 domain, u32 code)
{
	struct row_key key = labels->key;

	key.domain = domain;
	key.code = code;
	return index_of(&key);
}

static __noinline bool note_owner(const struct tv_rule_ctx *labels, u32 row, u64 n)
{
	struct noting noting = {
		.key = { labels->owner, labels->cgroup, .row = row, .is_answer = !n },
		.note.buffers = labels->buffers,
		.n = n,
	};

	return write_note(&noting);
}

/*
 * An @n of 0 answers a roll call. It is not static, so that the verifier checks it once for a program
 * and not once for each call.
 */
__noinline int add_to_row(const struct tv_rule_ctx *labels, u32 domain, u32 code, u64 n)
{
	u64 index;

	if (!labels)
		return -EINVAL;
	index = row_of(labels, domain, code);
	if (index >= MAX_ROWS)
		return -ENOSPC;
	if (n && tv_shows_buffers(domain, code))
		rows[index].buffers = labels->buffers;
	if (note_owner(labels, index, n) || !n)
		return 0;
	rows[index].last_ns = bpf_ktime_get_boot_ns();
	/* An atomic whose result is used is a full barrier, which publishes the key. */
	return __sync_fetch_and_add(&rows[index].count, n) == 0;
}

static __always_inline void tv_rule_count(const struct tv_rule_ctx *ctx, enum tv_domain domain,
					  u32 code, u64 n)
{
	if (n && add_to_row(ctx, domain, code, n) < 0)
		__sync_fetch_and_add(&dropped[tv_source_of(domain, code)], 1);
}

struct ancestry {
	struct task_struct *task;
	bool found;
};

static long step_to_parent(u32 depth, struct ancestry *walk)
{
	struct task_struct *task = walk->task;

	task = BPF_CORE_READ(task, real_parent);
	walk->task = task;
	walk->found = (u64)BPF_CORE_READ(task, group_leader, thread_pid) == watcher;
	return walk->found || !BPF_CORE_READ(task, tgid);
}

static u64 cgroup_of(struct task_struct *task)
{
	if (!bpf_core_field_exists(task->cgroups))
		return 0;
	return (u64)BPF_CORE_READ(task, cgroups, dfl_cgrp);
}

static bool is_watched(struct task_struct *task)
{
	struct ancestry walk = { .task = task };

	if (!job_only || (job_cgroup[0] && is_in_job_cgroup(cgroup_of(task))))
		return true;
	bpf_loop(MAX_ANCESTORS, step_to_parent, &walk, 0);
	return walk.found;
}

struct namespace_walk {
	struct user_namespace *ns;
	u32 payer;
};

static long step_to_maker(u32 depth, struct namespace_walk *walk)
{
	struct user_namespace *ns = walk->ns;

	walk->ns = BPF_CORE_READ(ns, parent);
	if (walk->ns)
		walk->payer = BPF_CORE_READ(ns, owner.val);
	return !walk->ns;
}

/* @address is a task's. Returns whether its counts are wanted. */
__noinline int label_task(struct tv_rule_ctx *labels, u64 address)
{
	struct task_struct *task = (void *)address;
	const struct cred *cred = BPF_CORE_READ(task, real_cred);
	struct namespace_walk walk = { BPF_CORE_READ(cred, user_ns), BPF_CORE_READ(cred, uid.val) };

	if (!labels || !is_watched(task))
		return false;
	labels->owner = (struct tv_owner){ .cpu = -1, .uid = walk.payer };
	BPF_CORE_READ_STR_INTO(&labels->owner.program, task, group_leader, comm);
	labels->owner.pid = BPF_CORE_READ(task, tgid);
	if (job_only)
		return true;
	bpf_loop(MAX_USER_NAMESPACES, step_to_maker, &walk, 0);
	labels->owner.payer = walk.payer;
	labels->cgroup = name_cgroup(cgroup_of(task), walk.payer);
	return true;
}

static struct task_struct *current_task(void)
{
	return (struct task_struct *)bpf_get_current_task();
}

/* Returns whether @task's counts are wanted. Without a @task they get no name. */
static bool label_program(struct tv_rule_ctx *labels, struct task_struct *task)
{
	u64 address = 0;

	if (!task || task == TASK_TOMBSTONE)
		return !job_only;
	/* A global function takes no pointer into the kernel, and a cast would leave it one. */
	bpf_probe_read_kernel(&address, sizeof(address), &task);
	return label_task(labels, address);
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
	if (!label_program(labels, owner ? owner : holder))
		return false;
	labels->owner.cpu = BPF_CORE_READ(event, cpu);
	return true;
}

#endif
