// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The perf and open counters without the module. Each hook has an fentry and a kprobe stub over one
 * handler; the rules are the module's own. Handlers may run in NMI.
 *
 * No hook runs for a sample, so lost records are read from the events instead:
 *
 *	ring_buffer_attach, or an iterator for older events	remember the event
 *	harvest, which the loader runs before each read		count what it has lost since
 *	security_perf_event_free				count the rest and forget it
 *
 * The rows are mapped into the loader. A map look-up from user space would switch kprobe programs
 * off on its CPU while it ran, and lose their calls.
 */
#include <asm/ptrace.h>
#include <linux/bpf.h>
#include <linux/magic.h>

#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

#include <tracevet/device.h>

#include "plugins/bpf/events.bpf.h"
#include "plugins/bpf/overruns.bpf.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

/* The job's recorders, each a struct tv_recorder. */
struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1); /* set by the loader */
} recorders SEC(".maps");

u32 nr_adopted; /* by the iterators, which may find an event twice */
u64 switched_off[NR_SWITCHES]; /* times */
u32 frees_by_loader;
u64 harvest_ns;
u64 kprobe_missed; /* the result of count_kprobe_misses */
u32 loader_level; /* of its pid namespace */

SEC("raw_tp")
int harvest(void *ctx)
{
	struct task_struct *loader = current_task();

	loader_tgid = BPF_CORE_READ(loader, tgid);
	loader_level = BPF_CORE_READ(loader, thread_pid, level);
	/* The walk visits every bucket, full or not. */
	if (nr_rings)
		bpf_for_each_map_elem(&rings, harvest_ring, NULL, 0);
	harvest_ftrace();
	harvest_ns = bpf_ktime_get_boot_ns();
	return 0;
}

static __always_inline int on_event_free(const u64 *args)
{
	struct perf_event *event = (void *)args[0];
	struct ring *ring = ring_of(event);
	u64 now;

	if ((int)(bpf_get_current_pid_tgid() >> 32) == loader_tgid)
		frees_by_loader++;
	if (root_of(event) != event) {
		if (ring)
			tv_stops_child_gone(&ring->stops, event);
		return 0;
	}
	if (!ring) {
		count_unfollowed(event);
		return 0;
	}
	now = mark_of(event);
	tv_rule_lost_records(&ring->labels, __sync_lock_test_and_set(&ring->mark, now), now,
			     ring->overwrites);
	tv_stops_harvest(&ring->labels, &ring->stops, now_ms());
	forget(BPF_CORE_READ(event, id), ring->user);
	return 0;
}

static __noinline void tell_of_recorder(bool traces)
{
	struct task_struct *task = current_task();
	struct pid *pid = BPF_CORE_READ(task, group_leader, thread_pid);
	const void *number = pid->numbers;
	struct tv_recorder recorder = { .traces = traces };

	number += (u64)loader_level * bpf_core_type_size(struct upid);
	recorder.pid = BPF_CORE_READ((const struct upid *)number, nr);
	BPF_CORE_READ_STR_INTO(&recorder.program, task, group_leader, comm);
	if (bpf_ringbuf_output(&recorders, &recorder, sizeof(recorder), 0))
		__sync_fetch_and_add(&dropped[TV_SOURCE_LOST_RECORDS], 1);
}

/* ring_buffer_attach(event, rb) serves mmap() and redirection, and with a NULL rb, detaching. */
static __always_inline int on_ring_attach(const u64 *args)
{
	struct perf_event *event = (void *)args[0];
	struct perf_buffer *rb = (void *)args[1];
	struct ring ring = {}, *known;
	bool traces;

	if (!rb || !describe(&ring, event, rb, current_task()))
		return 0;
	known = ring_of(event);
	if (known)
		measure(known, rb);
	else if (!remember(&ring))
		turn_away();
	traces = BPF_CORE_READ(event, pmu, setup_aux);
	if (job_only && tv_is_recorder(ring.labels.buffers, traces))
		tell_of_recorder(traces);
	return 0;
}

static __always_inline int on_enable(const u64 *args)
{
	struct perf_event *event = (void *)args[0];
	struct ring *ring = BPF_CORE_READ(event, pmu, setup_aux) ? ring_of(event) : NULL;

	if (ring)
		tv_stops_resume(&ring->labels, &ring->stops, event, now_ms());
	return 0;
}

static __always_inline int on_aux(const u64 *args)
{
	struct perf_event *event = (void *)args[0], *root = root_of(event);
	const u64 size = args[2], flags = args[3];
	struct ring *ring = ring_of(event);
	struct tv_rule_ctx spare = {};

	if (!ring) {
		if (label_event(&spare, root, NULL))
			tv_rule_aux(&spare, size, flags);
		return 0;
	}
	/* The AUX buffer is mapped after the ring is attached. */
	if (!ring->labels.buffers.aux || flags & PERF_AUX_FLAG_TRUNCATED)
		ring->labels.buffers.aux = BPF_CORE_READ(root, rb, aux_nr_pages);
	tv_rule_aux(&ring->labels, size, flags);
	tv_stops_record(&ring->labels, &ring->stops, event, size, flags, now_ms());
	return 0;
}

static __always_inline int on_throttle(const u64 *args)
{
	struct tv_rule_ctx spare = {};
	const struct tv_rule_ctx *labels = labels_of((void *)args[0], &spare);

	if (labels)
		tv_rule_throttle(labels, (int)args[1]);
	return 0;
}

static __always_inline int on_lost_samples(const u64 *args)
{
	struct tv_rule_ctx spare = {};
	const struct tv_rule_ctx *labels = labels_of((void *)args[0], &spare);

	if (labels)
		tv_rule_lost_samples(labels, args[1]);
	return 0;
}

/* nonseekable_open(inode, file) */
static __always_inline int on_file_open(const u64 *args)
{
	if (open_reader((void *)args[1]) && job_only)
		tell_of_recorder(false);
	return 0;
}

/* Events can come and go unseen from now until the switch is back on. */
static void note_switch(enum hook_switch which, char first_written)
{
	if (first_written >= '1' && first_written <= '9')
		return;
	__sync_fetch_and_add(&switched_off[which], 1);
	turned_away = true;
}

/* proc_dointvec(table, write, buffer, ...) serves kernel.ftrace_enabled, among others. */
static __always_inline int on_ftrace_switch(const u64 *args)
{
	static const char wanted[] = "ftrace_enabled";
	const struct ctl_table *table = (void *)args[0];
	char name[sizeof(wanted) + 1] = {}, first = 0;

	if (!(int)args[1])
		return 0;
	bpf_probe_read_kernel_str(name, sizeof(name), BPF_CORE_READ(table, procname));
	bpf_probe_read_kernel(&first, 1, (void *)args[2]);
	if (!bpf_strncmp(name, sizeof(name), wanted))
		note_switch(SWITCH_FTRACE, first);
	return 0;
}

/* write_enabled_file_bool(file, user_buffer, ...) serves kprobes/enabled in debugfs. */
static __always_inline int on_kprobes_switch(const u64 *args)
{
	char first = 0;

	bpf_probe_read_user(&first, 1, (void *)args[1]);
	note_switch(SWITCH_KPROBES, first);
	return 0;
}

static int on_open_return(long ret)
{
	struct tv_rule_ctx labels = {};

	if (ret < 0 && label_program(&labels, current_task()))
		tv_rule_open(&labels, ret);
	return 0;
}

/* A handler gets the hooked function's first four arguments. */
#define TV_HOOK(name, function, ...)                                             \
	SEC("fentry/" function) int fentry_##name(const u64 *args)               \
	{                                                                        \
		return on_##name(args);                                          \
	}                                                                        \
	SEC("kprobe/" function) int kprobe_##name(struct pt_regs *regs)          \
	{                                                                        \
		const u64 args[] = { PT_REGS_PARM1(regs), PT_REGS_PARM2(regs),   \
				     PT_REGS_PARM3(regs), PT_REGS_PARM4(regs) }; \
                                                                                 \
		return on_##name(args);                                          \
	}

#include <tracevet/tables/hooks.def>
TV_HOOK(file_close, "locks_remove_file")
TV_HOOK(file_open, "nonseekable_open")
TV_HOOK(clear, "synchronize_rcu")
TV_HOOK(rmdir, "tracefs_syscall_rmdir")
TV_HOOK(ftrace_switch, "proc_dointvec")
TV_HOOK(kprobes_switch, "write_enabled_file_bool")

#define RETURN_STUBS(name, function)                                          \
	SEC("fexit/" function) int fexit_##name(void *ctx)                    \
	{                                                                     \
		u64 ret = 0;                                                  \
                                                                              \
		bpf_get_func_ret(ctx, &ret);                                  \
		return on_open_return((long)ret);                             \
	}                                                                     \
	SEC("kretprobe/" function) int kretprobe_##name(struct pt_regs *regs) \
	{                                                                     \
		return on_open_return((long)PT_REGS_RC(regs));                \
	}

#if defined(__TARGET_ARCH_x86)
RETURN_STUBS(open, "__x64_sys_perf_event_open")
RETURN_STUBS(open32, "__ia32_sys_perf_event_open")
#elif defined(__TARGET_ARCH_arm64)
RETURN_STUBS(open, "__arm64_sys_perf_event_open")
#else
RETURN_STUBS(open, "sys_perf_event_open")
#endif

static int remember_file(struct file *file, struct task_struct *holder)
{
	static const char wanted[] = "[perf_event]";
	struct dentry *dentry = BPF_CORE_READ(file, f_path.dentry);
	struct perf_event *event = BPF_CORE_READ(file, private_data);
	char name[sizeof(wanted) + 1] = {};
	struct perf_buffer *rb;
	struct ring ring = {};

	adopt_reader(file, holder);
	if (!holder || BPF_CORE_READ(dentry, d_sb, s_magic) != ANON_INODE_FS_MAGIC)
		return 0;
	bpf_probe_read_kernel_str(name, sizeof(name), BPF_CORE_READ(dentry, d_name.name));
	if (bpf_strncmp(name, sizeof(name), wanted))
		return 0;
	rb = BPF_CORE_READ(event, rb);
	if ((!rb && !lost_by(event)) || ring_of(event) || !describe(&ring, event, rb, holder))
		return 0;
	nr_adopted++;
	if (!remember(&ring) && !started)
		turn_away();
	return 0;
}

SEC("iter/task_file")
int find_open_events(struct bpf_iter__task_file *ctx)
{
	struct file *file = ctx->file;

	return file ? remember_file(file, ctx->task) : 0;
}

/* A mapping keeps an event alive after its descriptor is closed. */
SEC("iter/task_vma")
int find_mapped_events(struct bpf_iter__task_vma *ctx)
{
	struct vm_area_struct *vma = ctx->vma;
	struct file *file = vma ? vma->vm_file : NULL;

	return file ? remember_file(file, ctx->task) : 0;
}

/* The argument is the loader's descriptor for a kprobe's link. Before 6.7 no call tells this. */
SEC("raw_tp")
int count_kprobe_misses(struct bpf_raw_tracepoint_args *ctx)
{
	struct task_struct *task = current_task();
	struct file **files = BPF_CORE_READ(task, files, fdt, fd), *file;
	struct trace_probe_event *probe_event;
	struct bpf_perf_link *link;
	struct trace_kprobe *probe;
	struct perf_event *event;

	if (!bpf_core_type_exists(struct trace_kprobe))
		return 0;
	bpf_probe_read_kernel(&file, sizeof(void *), files + ctx->args[0]);
	link = BPF_CORE_READ(file, private_data);
	event = BPF_CORE_READ(link, perf_file, private_data);
	probe_event = BPF_CORE_READ(event, tp_event) -
		      bpf_core_field_offset(struct trace_probe_event, call);
	probe = (void *)BPF_CORE_READ(probe_event, probes.next) -
		bpf_core_field_offset(struct trace_kprobe, tp.list);
	kprobe_missed = BPF_CORE_READ(probe, rp.kp.nmissed) + BPF_CORE_READ(probe, rp.nmissed);
	return 0;
}
