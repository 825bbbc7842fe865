// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Each call writes a record to three ring buffers, one by each helper, and counts what they refuse. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#define RECORD_SIZE 248

char LICENSE[] SEC("license") = "Dual MIT/GPL";

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1); /* set by the loader */
} by_output SEC(".maps"), by_reserve SEC(".maps"), by_dynptr SEC(".maps");

__u32 wanted_tgid; /* 0 for any */
__u64 calls, drops[3];
char payload[RECORD_SIZE];

static __always_inline int write_records(void)
{
	struct bpf_dynptr pointer;
	void *record;

	if (wanted_tgid && bpf_get_current_pid_tgid() >> 32 != wanted_tgid)
		return 0;
	if (bpf_ringbuf_output(&by_output, payload, RECORD_SIZE, 0))
		__sync_fetch_and_add(&drops[0], 1);

	record = bpf_ringbuf_reserve(&by_reserve, RECORD_SIZE, 0);
	if (record)
		bpf_ringbuf_submit(record, 0);
	else
		__sync_fetch_and_add(&drops[1], 1);

	if (bpf_ringbuf_reserve_dynptr(&by_dynptr, RECORD_SIZE, 0, &pointer))
		__sync_fetch_and_add(&drops[2], 1);
	bpf_ringbuf_submit_dynptr(&pointer, 0);
	__sync_fetch_and_add(&calls, 1);
	return 0;
}

/* These fail for their flags, and are no drops. */
static __always_inline int misuse_helpers(void)
{
	struct bpf_dynptr pointer;
	void *record = bpf_ringbuf_reserve(&by_reserve, RECORD_SIZE, 1);

	if (record)
		bpf_ringbuf_discard(record, 0);
	bpf_ringbuf_output(&by_output, payload, RECORD_SIZE, 1 << 20);
	bpf_ringbuf_reserve_dynptr(&by_dynptr, RECORD_SIZE, 1, &pointer);
	bpf_ringbuf_discard_dynptr(&pointer, 0);
	__sync_fetch_and_add(&calls, 1);
	return 0;
}

#define PROGRAM(name, section, body)     \
	SEC(section) int name(void *ctx) \
	{                                \
		return body();           \
	}

PROGRAM(tracepoint, "tracepoint/syscalls/sys_enter_getppid", write_records)
PROGRAM(kprobe, "kprobe/__task_pid_nr_ns", write_records)
PROGRAM(timer, "perf_event", write_records)
PROGRAM(nmi, "raw_tp/nmi_handler", write_records)
PROGRAM(misuse, "tracepoint/syscalls/sys_enter_getppid", misuse_helpers)
