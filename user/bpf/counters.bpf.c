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

#include <tracevet/device.h>
#include <tracevet/stops.h>

#include "bpf/kernel.h"
#include "bpf/rows.h"

#define MAX_ANCESTORS 4096
#define MARK_COUNT_BITS 48

char LICENSE[] SEC("license") = "Dual MIT/GPL";

/* The labels of a count; add_to_row() fills in the rest of a copy. */
struct tv_rule_ctx {
	struct row_key key;
	struct tv_buffers buffers;
};

struct ring {
	struct perf_event *event;
	u64 mark; /* mark_of() it, when its losses were last counted */
	struct tv_rule_ctx labels;
	struct tv_stops stops;
	u32 user;
	bool overwrites;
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

/* The job's recorders, each a struct tv_recorder. */
struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1); /* set by the loader */
} recorders SEC(".maps");

const volatile bool job_only;
const volatile u32 event_limit;

struct row rows[MAX_ROWS];
u32 nr_rows; /* may pass MAX_ROWS */
u32 nr_rings, nr_of_user[TV_NR_USERS];
bool started; /* an event that is not remembered has counted none of its loss */
bool turned_away; /* and one may still be open */
u32 nr_adopted; /* by the iterators, which may find an event twice */
u64 switched_off[NR_SWITCHES]; /* times */
u32 frees_by_loader;
u64 dropped[TV_NR_SOURCES]; /* for want of room */
u64 harvest_ns;
u64 kprobe_missed; /* the result of count_kprobe_misses */
int loader_tgid; /* as the kernel knows it, whatever the loader's pid namespace */
u32 loader_level; /* of that namespace */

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

static __always_inline u64 tv_rule_cmpxchg(u64 *word, u64 from, u64 to)
{
	return __sync_val_compare_and_swap(word, from, to);
}

static u64 now_ms(void)
{
	return bpf_ktime_get_ns() / 1000000;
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

/* An inherited event belongs to whoever opened its parent, and writes to the parent's ring. */
static struct perf_event *root_of(struct perf_event *event)
{
	struct perf_event *parent = BPF_CORE_READ(event, parent);

	return parent ? parent : event;
}

static struct ring *ring_of(struct perf_event *event)
{
	struct perf_event *root = root_of(event);
	const u64 id = BPF_CORE_READ(root, id);

	return bpf_map_lookup_elem(&rings, &id);
}

/* Returns NULL if the event's counts are not wanted. The labels may be made in the zeroed @spare. */
static const struct tv_rule_ctx *labels_of(struct perf_event *event, struct tv_rule_ctx *spare)
{
	const struct ring *ring = ring_of(event);

	if (ring)
		return &ring->labels;
	return label_event(spare, root_of(event), NULL) ? spare : NULL;
}

/*
 * A count of lost records, with the low bits of @event's id above it. A map entry can be deleted
 * and used again under a running harvest, whose exchange of marks must then fail.
 */
static u64 mark_for(struct perf_event *event, u64 lost)
{
	return (BPF_CORE_READ(event, id) << MARK_COUNT_BITS) + lost;
}

static u64 lost_by(struct perf_event *event)
{
	return BPF_CORE_READ(event, lost_samples.counter);
}

static u64 mark_of(struct perf_event *event)
{
	return mark_for(event, lost_by(event));
}

static bool writes_backward(struct perf_event *event)
{
	struct perf_event_attr *attr = &event->attr;

	return BPF_CORE_READ_BITFIELD_PROBED(attr, write_backward);
}

static void measure(struct ring *ring, struct perf_buffer *rb)
{
	ring->labels.buffers.ring = BPF_CORE_READ(rb, nr_pages) + 1;
	ring->labels.buffers.aux = BPF_CORE_READ(rb, aux_nr_pages);
	ring->overwrites = BPF_CORE_READ(rb, overwrite);
}

/* Fills in the zeroed @ring, and returns whether the event's counts are wanted. */
static __always_inline bool describe(struct ring *ring, struct perf_event *event,
				     struct perf_buffer *rb, struct task_struct *holder)
{
	ring->event = event;
	ring->mark = mark_for(event, started ? 0 : lost_by(event));
	ring->user = BPF_CORE_READ(holder, real_cred, uid.val) % TV_NR_USERS;
	ring->overwrites = writes_backward(event);
	if (rb)
		measure(ring, rb);
	return label_event(&ring->labels, event, holder);
}

/* Returns false if there is no room. */
static __noinline bool remember(const struct ring *ring)
{
	struct perf_event *event = ring->event;
	const u64 id = BPF_CORE_READ(event, id), user = ring->user;
	int err;

	if (user >= TV_NR_USERS || !tv_may_follow(event_limit, nr_rings, nr_of_user[user]))
		return false;
	err = (int)bpf_map_update_elem(&rings, &id, ring, BPF_NOEXIST);
	if (err)
		return err == -EEXIST;
	__sync_fetch_and_add(&nr_rings, 1);
	__sync_fetch_and_add(&nr_of_user[user], 1);
	return true;
}

static void turn_away(void)
{
	__sync_fetch_and_add(&dropped[TV_SOURCE_LOST_RECORDS], 1);
	turned_away = true;
}

static void forget(u64 id, u64 user)
{
	if (user >= TV_NR_USERS || (int)bpf_map_delete_elem(&rings, &id))
		return;
	__sync_fetch_and_add(&nr_rings, -1);
	__sync_fetch_and_add(&nr_of_user[user], -1);
}

static long harvest_ring(void *map, const u64 *key, struct ring *ring, void *unused)
{
	const u64 seen = *(volatile u64 *)&ring->mark, id = *key;
	const struct tv_rule_ctx labels = ring->labels;
	const bool overwrites = ring->overwrites;
	struct perf_event *event = ring->event;
	const u64 now = mark_of(event);

	/* The hook missed the end of this event, and its memory holds something else. */
	if (BPF_CORE_READ(event, id) != id) {
		forget(id, ring->user);
		return 0;
	}
	if (now > seen && !((now - seen) >> (MARK_COUNT_BITS - 1)) &&
	    tv_rule_cmpxchg(&ring->mark, seen, now) == seen)
		tv_rule_lost_records(&labels, seen, now, overwrites);
	if (tv_stops_off_since(&ring->stops))
		tv_stops_harvest(&labels, &ring->stops, now_ms());
	return 0;
}

SEC("raw_tp")
int harvest(void *ctx)
{
	struct task_struct *loader = current_task();

	loader_tgid = BPF_CORE_READ(loader, tgid);
	loader_level = BPF_CORE_READ(loader, thread_pid, level);
	/* The walk visits every bucket, full or not. */
	if (nr_rings)
		bpf_for_each_map_elem(&rings, harvest_ring, NULL, 0);
	harvest_ns = bpf_ktime_get_boot_ns();
	return 0;
}

/* It found the table full. Late is better than never. */
static void count_unfollowed(struct perf_event *event)
{
	struct tv_rule_ctx labels = {};
	const u64 lost = lost_by(event);

	if (started && lost && label_event(&labels, event, current_task()))
		tv_rule_lost_records(&labels, 0, lost, writes_backward(event));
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
