/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The kernel's private fields that the BPF programs read. libbpf finds their offsets in BTF. */
#ifndef TV_BPF_KERNEL_H
#define TV_BPF_KERNEL_H

#include <linux/perf_event.h>

#include <tracevet/types.h>

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct pmu {
	const char *name;
	void *setup_aux;
};

struct perf_buffer {
	int nr_pages, aux_nr_pages;
	int overwrite;
};

struct perf_event {
	u64 id;
	int cpu;
	struct perf_event_attr attr;
	struct perf_event *parent;
	struct task_struct *owner;
	struct pmu *pmu;
	struct perf_buffer *rb;
	struct {
		s64 counter;
	} lost_samples;
	void *tp_event;
};

struct user_namespace {
	struct user_namespace *parent;
	struct {
		u32 val;
	} owner;
};

struct cred {
	struct {
		u32 val;
	} uid;
	struct user_namespace *user_ns;
};

struct kernfs_node {
	const char *name;
	u64 id;
};

struct cgroup {
	int level;
	struct kernfs_node *kn;
	struct cgroup *ancestors[];
};

struct css_set {
	struct cgroup *dfl_cgrp;
};

struct sock {
	struct pid *sk_peer_pid;
};

struct socket {
	struct sock *sk;
};

struct upid {
	int nr;
	struct pid_namespace *ns;
};

struct pid {
	unsigned int level;
	struct upid numbers[1];
};

struct task_struct {
	int tgid;
	struct pid *thread_pid;
	const struct cred *real_cred;
	char comm[16];
	struct task_struct *group_leader, *real_parent;
	struct files_struct *files;
	struct css_set *cgroups;
};

struct files_struct {
	struct fdtable *fdt;
};

struct fdtable {
	struct file **fd;
};

struct super_block {
	unsigned long s_magic;
};

struct dentry {
	struct {
		const unsigned char *name;
	} d_name;
	struct super_block *d_sb;
};

struct file {
	struct {
		struct dentry *dentry;
	} f_path;
	void *private_data;
};

struct vm_area_struct {
	struct file *vm_file;
};

struct bpf_iter__task_file {
	struct task_struct *task;
	struct file *file;
};

struct bpf_iter__task_vma {
	struct task_struct *task;
	struct vm_area_struct *vma;
};

struct bpf_perf_link {
	struct file *perf_file;
};

struct ctl_table {
	const char *procname;
};

struct list_head {
	struct list_head *next;
};

struct trace_probe_event {
	struct {
		int flags;
	} call;
	struct list_head probes;
};

struct trace_kprobe {
	struct {
		struct {
			unsigned long nmissed;
		} kp;
		int nmissed;
	} rp;
	struct {
		struct list_head list;
	} tp;
};

#pragma clang attribute pop

/* The owner of the events that the kernel opens for itself. */
#define TASK_TOMBSTONE ((void *)-1L)

#endif
