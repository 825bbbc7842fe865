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
#include <linux/errno.h>
#include <linux/magic.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

#include <tracevet/rules.h>

#include "bpf/kernel.h"
#include "bpf/rows.h"

#define MAX_ANCESTORS 4096
#define MARK_COUNT_BITS 48

char LICENSE[] SEC("license") = "Dual MIT/GPL";

/* The labels of a count; add_to_row() fills in the rest of a copy. */
struct tv_rule_ctx {
	struct row_key key;
};

struct ring {
	struct perf_event *event;
	u64 mark; /* mark_of() it, when its losses were last counted */
	struct tv_rule_ctx labels;
};

/*
 * By the event's id, which unlike its address is never used again. It is preallocated: a map that
 * allocates as it goes starts with four spare entries, and a recorder can outrun their refill.
 */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1); /* set by the loader */
	__uint(key_size, sizeof(u64));
	__uint(value_size, sizeof(struct ring));
} rings SEC(".maps");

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
u32 nr_rings;
u64 dropped[TV_NR_SOURCES]; /* for want of room */
u64 harvest_ns;
u64 kprobe_missed; /* the result of count_kprobe_misses */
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

static bool label_event(struct tv_rule_ctx *labels, struct perf_event *event,
			struct task_struct *owner)
{
	bpf_probe_read_kernel_str(labels->key.pmu, sizeof(labels->key.pmu),
				  BPF_CORE_READ(event, pmu, name));
	return label_program(labels, owner);
}

/* An inherited event belongs to whoever opened its parent, and writes to the parent's ring. */
static __noinline bool find_labels(struct tv_rule_ctx *labels, struct perf_event *event)
{
	struct perf_event *parent = BPF_CORE_READ(event, parent);
	const struct ring *ring;
	u64 id;

	if (parent)
		event = parent;
	id = BPF_CORE_READ(event, id);
	ring = bpf_map_lookup_elem(&rings, &id);
	if (!ring)
		return label_event(labels, event, BPF_CORE_READ(event, owner));
	*labels = ring->labels;
	return true;
}

/*
 * The records that @event has lost, with the low bits of its id above them. A map entry can be
 * deleted and used again under a running harvest, whose exchange of marks must then fail.
 */
static u64 mark_of(struct perf_event *event)
{
	return (BPF_CORE_READ(event, id) << MARK_COUNT_BITS) +
	       BPF_CORE_READ(event, lost_samples.counter);
}

/* @holder stands in for an owner that has exited. */
static __noinline int remember(struct perf_event *event, struct task_struct *holder)
{
	struct task_struct *owner = BPF_CORE_READ(event, owner);
	struct ring ring = { .event = event, .mark = mark_of(event) };
	const u64 id = BPF_CORE_READ(event, id);
	int err;

	if (!label_event(&ring.labels, event, owner ? owner : holder))
		return 0;
	err = (int)bpf_map_update_elem(&rings, &id, &ring, BPF_NOEXIST);
	if (!err)
		__sync_fetch_and_add(&nr_rings, 1);
	else if (err != -EEXIST)
		__sync_fetch_and_add(&dropped[TV_SOURCE_LOST_RECORDS], 1);
	return 0;
}

static void forget(u64 id)
{
	if (!(int)bpf_map_delete_elem(&rings, &id))
		__sync_fetch_and_add(&nr_rings, -1);
}

static long harvest_ring(void *map, const u64 *key, struct ring *ring, void *unused)
{
	const u64 seen = *(volatile u64 *)&ring->mark, id = *key;
	struct perf_event *event = ring->event;
	const u64 now = mark_of(event);
	struct tv_rule_ctx labels;

	/* A kprobe missed the end of this event, and its memory holds something else. */
	if (BPF_CORE_READ(event, id) != id) {
		forget(id);
		return 0;
	}
	if (now <= seen || (now - seen) >> (MARK_COUNT_BITS - 1))
		return 0;
	labels = ring->labels;
	if (__sync_val_compare_and_swap(&ring->mark, seen, now) == seen)
		tv_rule_lost_records(&labels, seen, now);
	return 0;
}

SEC("raw_tp")
int harvest(void *ctx)
{
	loader_tgid = (int)(bpf_get_current_pid_tgid() >> 32);
	/* The walk visits every bucket, full or not. */
	if (nr_rings)
		bpf_for_each_map_elem(&rings, harvest_ring, NULL, 0);
	harvest_ns = bpf_ktime_get_boot_ns();
	return 0;
}

static int on_event_free(struct perf_event *event)
{
	const u64 id = BPF_CORE_READ(event, id);
	struct ring *ring = bpf_map_lookup_elem(&rings, &id);
	u64 now;

	if (!ring)
		return 0;
	now = mark_of(event);
	tv_rule_lost_records(&ring->labels, __sync_lock_test_and_set(&ring->mark, now), now);
	forget(id);
	return 0;
}

static int on_ring_attach(struct perf_event *event, const void *rb)
{
	return rb ? remember(event, current_task()) : 0;
}

static int on_aux(struct perf_event *event, u64 size, u64 flags)
{
	struct tv_rule_ctx labels = {};

	if (find_labels(&labels, event))
		tv_rule_aux(&labels, size, flags);
	return 0;
}

static int on_throttle(struct perf_event *event, int enable)
{
	struct tv_rule_ctx labels = {};

	if (find_labels(&labels, event))
		tv_rule_throttle(&labels, enable);
	return 0;
}

static int on_lost_samples(struct perf_event *event, u64 lost)
{
	struct tv_rule_ctx labels = {};

	if (find_labels(&labels, event))
		tv_rule_lost_samples(&labels, lost);
	return 0;
}

static int on_open_return(long ret)
{
	struct tv_rule_ctx labels = {};

	if (ret < 0 && label_program(&labels, current_task()))
		tv_rule_open(&labels, ret);
	return 0;
}

/* args[] holds the hooked function's arguments. */
#define ENTRY_STUBS(name, function, ...)                                         \
	SEC("fentry/" function) int fentry_##name(const u64 *args)               \
	{                                                                        \
		return on_##name(__VA_ARGS__);                                   \
	}                                                                        \
	SEC("kprobe/" function) int kprobe_##name(struct pt_regs *regs)          \
	{                                                                        \
		const u64 args[] = { PT_REGS_PARM1(regs), PT_REGS_PARM2(regs),   \
				     PT_REGS_PARM3(regs), PT_REGS_PARM4(regs) }; \
                                                                                 \
		return on_##name(__VA_ARGS__);                                   \
	}

ENTRY_STUBS(event_free, TV_HOOK_EVENT_FREE, (void *)args[0])
ENTRY_STUBS(ring_attach, TV_HOOK_RING_ATTACH, (void *)args[0], (void *)args[1])
ENTRY_STUBS(aux, TV_HOOK_AUX, (void *)args[0], args[2], args[3])
ENTRY_STUBS(throttle, TV_HOOK_THROTTLE, (void *)args[0], (int)args[1])
ENTRY_STUBS(lost_samples, TV_HOOK_LOST_SAMPLES, (void *)args[0], args[1])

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

	if (BPF_CORE_READ(dentry, d_sb, s_magic) != ANON_INODE_FS_MAGIC)
		return 0;
	bpf_probe_read_kernel_str(name, sizeof(name), BPF_CORE_READ(dentry, d_name.name));
	if (bpf_strncmp(name, sizeof(name), wanted) || !BPF_CORE_READ(event, rb))
		return 0;
	return remember(event, holder);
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
