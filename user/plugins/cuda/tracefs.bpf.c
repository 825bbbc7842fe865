// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * All of a trace event's probes share one cookie, so the function comes from the record that the
 * kernel keeps while it dispatches. Only kernels that no longer change run this.
 */
#include "plugins/cuda/count.h"

#include <bpf/bpf_core_read.h>

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
struct trace_uprobe {
	unsigned long offset;
};

struct uprobe_dispatch_data {
	struct trace_uprobe *tu;
};

struct uprobe_task {
	unsigned long vaddr;
};

struct task_struct {
	struct task_struct *group_leader;
	struct uprobe_task *utask;
};
#pragma clang attribute pop

/* The job's probed processes. The kernel also calls us for returns that other tools probe. */
struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, u16);
} programs SEC(".maps");

SEC("uretprobe")
int cuda_return(struct pt_regs *regs)
{
	struct failure failure = { .code = error_of(regs) };
	const struct task_struct *task = bpf_get_current_task_btf();
	const struct uprobe_dispatch_data *dispatch;
	const u16 *program;

	program = bpf_task_storage_get(&programs, task->group_leader, NULL, 0);
	if (!program)
		return 0;
	dispatch = (const struct uprobe_dispatch_data *)task->utask->vaddr;
	failure.site.offset = BPF_CORE_READ(dispatch, tu, offset);
	failure.site.runtime = bpf_get_attach_cookie(regs);
	failure.site.program = *program;
	count_return(&failure);
	return 0;
}
