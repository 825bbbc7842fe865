/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The private fields of ftrace that the BPF programs read, as kernel.h has those of perf. */
#ifndef TV_BPF_TRACER_H
#define TV_BPF_TRACER_H

#include "plugins/bpf/kernel.h"

#define PF_FORKNOEXEC 0x40
#define MUTEX_FLAGS 7UL /* in the low bits of its owner */

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct mutex {
	struct {
		s64 counter;
	} owner;
};

struct mutex___rt {
	struct {
		struct task_struct *owner;
	} rtmutex;
};

struct ring_buffer_per_cpu {
	struct {
		int counter;
	} record_disabled, resize_disabled;
	/* Each is a local_t, which holds a long under names that depend on the architecture. */
	struct {
		long value;
	} overrun, commit_overrun, dropped_events;
};

struct trace_buffer {
	struct mutex mutex;
	struct ring_buffer_per_cpu **buffers;
};

struct array_buffer {
	struct trace_array *tr;
	struct trace_buffer *buffer;
};

struct inode {
	unsigned long i_ino;
	void *i_private;
};

struct dentry___tracer {
	struct inode *d_inode;
};

struct trace_array {
	struct list_head list;
	const char *name;
	struct array_buffer array_buffer;
	struct dentry___tracer *dir;
};

struct trace_iterator {
	struct trace_array *tr;
	int cpu_file;
};

struct task_struct___tracer {
	unsigned int flags;
};

#pragma clang attribute pop

#endif
