/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The part of the BPF programs that is the same however they are attached. */
#ifndef TV_CUDA_COUNT_H
#define TV_CUDA_COUNT_H

#include <asm/ptrace.h>
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

#include "plugins/cuda/failure.h"

#define CUDA_ERROR_NOT_READY 600
#define CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED 704

char LICENSE[] SEC("license") = "Dual MIT/GPL";

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 16384);
	__type(key, struct failure);
	__type(value, u64);
} failures SEC(".maps");

u64 missed;

/* Returns 0 for success, for "ask again" and for "it is so already". */
static __always_inline u32 error_of(struct pt_regs *regs)
{
	const u32 code = PT_REGS_RC(regs);

	if (code == CUDA_ERROR_NOT_READY || code == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED)
		return 0;
	return code;
}

/* A success counts only where the loader has made an entry for it. */
static __always_inline void count_return(const struct failure *failure)
{
	u64 *count = bpf_map_lookup_elem(&failures, failure);
	const u64 zero = 0;

	if (!count) {
		if (!failure->code)
			return;
		bpf_map_update_elem(&failures, failure, &zero, BPF_NOEXIST);
		count = bpf_map_lookup_elem(&failures, failure);
	}
	if (count)
		__sync_fetch_and_add(count, 1);
	else
		__sync_fetch_and_add(&missed, 1);
}

#endif
