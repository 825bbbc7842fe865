/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * For counters.bpf.c: the ftrace domain, whose outline is in <tracevet/overruns.h>. BPF may not hook
 * the tracer's own functions, so it hooks what they call:
 *
 *	nonseekable_open	a reader has come
 *	locks_remove_file	any file is about to be released
 *	synchronize_rcu		a buffer whose mutex the caller holds may be about to be cleared
 *	tracefs_syscall_rmdir	an instance may be about to be removed
 */
#ifndef TV_BPF_OVERRUNS_BPF_H
#define TV_BPF_OVERRUNS_BPF_H

#include <linux/magic.h>

#include <tracevet/overruns.h>

#include "plugins/bpf/events.bpf.h"
#include "plugins/bpf/tracer.h"

#define ALL_CPUS (-1)
#define MAX_WALK 4096 /* instances */
#define FIGURE_MASK ((1ULL << MARK_COUNT_BITS) - 1)

/* An address is used again once its instance has gone, but the inode number of its folder is not. */
struct buffer_key {
	struct ring_buffer_per_cpu *buffer;
	struct trace_array *instance;
	u64 instance_id;
};

struct buffer_marks {
	/* Each figure when it was last counted, and above it how often the buffer was cleared. */
	u64 of[TV_NR_FTRACE_STATS];
	int cleared_by;
	struct tv_rule_ctx unread; /* for which the stack has no room */
};

struct reader {
	struct trace_array *instance;
	int cpu_file;
	u64 serial;
	struct tv_rule_ctx labels;
};

/* A CPU's buffer has an entry once it has lost something or been cleared. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1); /* set by the loader */
	__uint(key_size, sizeof(struct buffer_key));
	__uint(value_size, sizeof(struct buffer_marks));
} buffer_marks SEC(".maps");

/* By their files. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1); /* set by the loader */
	__uint(key_size, sizeof(u64));
	__uint(value_size, sizeof(struct reader));
} readers SEC(".maps");

const volatile u32 nr_cpus;

u64 instance_list; /* the address of its head, or 0 until the figures so far have been passed over */
u64 readers_seen;
u32 nr_readers;

/* What to look at in an instance. */
struct look {
	struct trace_array *instance;
	int cpu_file;
	int parent; /* of a reader that has just come */
	bool is_raw, is_mere_fork; /* that reader */
	bool may_clear; /* look only at what the current task is about to clear */
};

struct reader_search {
	struct trace_array *instance;
	int cpu;
	u64 file, serial; /* of the newest so far */
};

/* Where this is false, the verifier skips all that would not load. */
static __always_inline bool knows_tracer(void)
{
	const struct ring_buffer_per_cpu *buffer = NULL;
	const struct trace_array *instance = NULL;

	return bpf_core_field_exists(buffer->overrun) &&
	       bpf_core_field_exists(buffer->commit_overrun) &&
	       bpf_core_field_exists(buffer->dropped_events) &&
	       bpf_core_field_exists(buffer->record_disabled) &&
	       bpf_core_field_exists(buffer->resize_disabled) &&
	       bpf_core_field_exists(instance->array_buffer) &&
	       bpf_core_field_exists(instance->dir);
}

static void miss_ftrace(void)
{
	__sync_fetch_and_add(&dropped[TV_SOURCE_FTRACE], 1);
}

static __always_inline u64 word_at(const void *address)
{
	u64 word = 0;

	bpf_probe_read_kernel(&word, sizeof(word), address);
	return word;
}

static __always_inline u64 figure_of(struct ring_buffer_per_cpu *buffer, u32 code)
{
	if (code == TV_FTRACE_OVERRUN)
		return word_at(&buffer->overrun);
	return tv_ftrace_dropped(word_at(&buffer->dropped_events),
				 word_at(&buffer->commit_overrun));
}

static __always_inline u64 id_of(struct trace_array *instance)
{
	struct dentry___tracer *dir = BPF_CORE_READ(instance, dir);

	return BPF_CORE_READ(dir, d_inode, i_ino);
}

/* Inlined in a loop, the offset of the field that this kernel lacks is moved ahead of its test. */
static __noinline u64 mutex_owner_of(struct trace_buffer *buffer)
{
	struct mutex *mutex = &buffer->mutex;
	struct mutex___rt *sleeping = (void *)mutex;

	if (bpf_core_field_exists(mutex->owner))
		return word_at(&mutex->owner) & ~MUTEX_FLAGS;
	return word_at(&sleeping->rtmutex.owner) & ~MUTEX_FLAGS;
}

/* Of all that holds the mutex, only a clearing also stops both writing and resizing. */
static __always_inline bool is_being_cleared(struct trace_buffer *whole,
					     struct ring_buffer_per_cpu *buffer)
{
	return mutex_owner_of(whole) && BPF_CORE_READ(buffer, record_disabled.counter) &&
	       BPF_CORE_READ(buffer, resize_disabled.counter);
}

static __always_inline void label_instance(struct tv_rule_ctx *labels, struct trace_array *instance)
{
	const char *name = BPF_CORE_READ(instance, name);

	if (name)
		bpf_probe_read_kernel_str(labels->key.pmu, sizeof(labels->key.pmu), name);
	else
		__builtin_memcpy(labels->key.pmu, TV_TOP_INSTANCE, sizeof(TV_TOP_INSTANCE));
}

/* The snapshot's buffer comes after the live one, under more than one name, or not at all. */
static __always_inline struct trace_buffer *buffer_of(const struct look *look, u64 which)
{
	struct trace_array *instance = look->instance;
	struct array_buffer *slot =
		(void *)&instance->array_buffer + which * bpf_core_type_size(struct array_buffer);
	struct trace_buffer *whole = BPF_CORE_READ(slot, buffer);

	if (BPF_CORE_READ(slot, tr) != instance ||
	    (look->may_clear && mutex_owner_of(whole) != (u64)current_task()))
		return NULL;
	return whole;
}

static long try_reader(void *map, const u64 *file, const struct reader *reader,
		       struct reader_search *search)
{
	if (reader->instance == search->instance && tv_reads_cpu(reader->cpu_file, search->cpu) &&
	    reader->serial >= search->serial) {
		search->file = *file;
		search->serial = reader->serial;
	}
	return 0;
}

/* Not static, like add_to_row(). So @instance has to be a number. */
__noinline int count_ftrace_loss(struct tv_rule_ctx *unread, u64 instance, int cpu, u32 code, u64 n)
{
	struct reader_search search = { .instance = (void *)instance, .cpu = cpu };
	const struct reader *reader;

	if (!knows_tracer() || !unread)
		return 0;
	if (nr_readers)
		bpf_for_each_map_elem(&readers, try_reader, &search, 0);
	reader = bpf_map_lookup_elem(&readers, &search.file);
	if (reader) {
		tv_rule_count(&reader->labels, TV_DOMAIN_FTRACE, code, n);
	} else if (label_program(unread, NULL)) {
		label_instance(unread, search.instance);
		unread->key.kind = TV_KIND_UNREAD;
		tv_rule_count(unread, TV_DOMAIN_FTRACE, code, n);
	}
	return 0;
}

static __always_inline void count_between(const struct look *look, struct buffer_marks *marks,
					  int cpu, u32 code, u64 seen, u64 now)
{
	const u64 gain = tv_ftrace_gain(seen & FIGURE_MASK, now & FIGURE_MASK);

	if (!instance_list)
		return;
	if ((now & FIGURE_MASK) < (seen & FIGURE_MASK))
		miss_ftrace();
	if (gain)
		count_ftrace_loss(&marks->unread, (u64)look->instance, cpu, code, gain);
}

static __always_inline struct buffer_marks *marks_of(const struct look *look,
						     struct ring_buffer_per_cpu *buffer)
{
	static const struct buffer_marks none;
	const struct buffer_key key = { buffer, look->instance, id_of(look->instance) };
	struct buffer_marks *marks = bpf_map_lookup_elem(&buffer_marks, &key);

	if (marks || !(look->may_clear || figure_of(buffer, TV_FTRACE_OVERRUN) ||
		       figure_of(buffer, TV_FTRACE_DROPPED)))
		return marks;
	bpf_map_update_elem(&buffer_marks, &key, &none, BPF_NOEXIST);
	marks = bpf_map_lookup_elem(&buffer_marks, &key);
	if (!marks)
		miss_ftrace();
	return marks;
}

/* An atomic whose result is used is a full barrier. */
static __always_inline u64 read_mark(u64 *mark)
{
	return tv_rule_cmpxchg(mark, 0, 0);
}

/* Writers have been kept out for a grace period, so the figures are final. */
static __always_inline void count_and_reset(const struct look *look, struct buffer_marks *marks,
					    struct ring_buffer_per_cpu *buffer, int cpu)
{
	marks->cleared_by = (int)(bpf_get_current_pid_tgid() >> 32);
	for (u32 code = 0; code < TV_NR_FTRACE_STATS; code++) {
		u64 *mark = &marks->of[code];
		const u64 seen = __sync_lock_test_and_set(mark, (*mark | FIGURE_MASK) + 1);

		count_between(look, marks, cpu, code, seen, figure_of(buffer, code));
	}
}

/*
 * A clearing that began before the mark was read shows in the buffer until its figures are new.
 * One that begins afterwards changes the mark, and the exchange fails.
 */
static __always_inline void count_gain(const struct look *look, struct buffer_marks *marks,
				       struct trace_buffer *whole,
				       struct ring_buffer_per_cpu *buffer, int cpu)
{
	for (u32 code = 0; code < TV_NR_FTRACE_STATS; code++) {
		u64 *mark = &marks->of[code], now;
		const u64 seen = read_mark(mark);

		if (is_being_cleared(whole, buffer) || read_mark(mark) != seen)
			continue;
		now = (seen & ~FIGURE_MASK) | (figure_of(buffer, code) & FIGURE_MASK);
		if (now != seen && tv_rule_cmpxchg(mark, seen, now) == seen)
			count_between(look, marks, cpu, code, seen, now);
	}
}

static long look_at_cpu(u32 index, const struct look *look)
{
	const int cpu = (int)(index / TV_BUFFERS_PER_INSTANCE);
	struct ring_buffer_per_cpu *buffer;
	struct buffer_marks *marks;
	struct trace_buffer *whole;

	if (!tv_reads_cpu(look->cpu_file, cpu))
		return 0;
	whole = buffer_of(look, index % TV_BUFFERS_PER_INSTANCE);
	buffer = whole ? (void *)word_at(BPF_CORE_READ(whole, buffers) + cpu) : NULL;
	marks = buffer ? marks_of(look, buffer) : NULL;
	if (!marks ||
	    tv_reader_is_late(look->is_raw, look->is_mere_fork, look->parent, marks->cleared_by))
		return 0;
	if (!look->may_clear)
		count_gain(look, marks, whole, buffer, cpu);
	else if (is_being_cleared(whole, buffer))
		count_and_reset(look, marks, buffer, cpu);
	return 0;
}

static __always_inline void look_at_instance(struct look *look)
{
	if (knows_tracer() && (buffer_of(look, 0) || buffer_of(look, 1)))
		bpf_loop(nr_cpus * TV_BUFFERS_PER_INSTANCE, look_at_cpu, look, 0);
}

struct instance_walk {
	u64 head, at;
	struct look look;
};

/* An instance that leaves the list under our feet leads to no memory, and hides those after it. */
static long step_to_instance(u32 index, struct instance_walk *walk)
{
	walk->at = word_at((void *)walk->at);
	if (!walk->at)
		miss_ftrace();
	if (!walk->at || walk->at == walk->head)
		return 1;
	walk->look.instance = (void *)walk->at - bpf_core_field_offset(struct trace_array, list);
	look_at_instance(&walk->look);
	return 0;
}

static __always_inline void look_at_all(u64 head, bool may_clear)
{
	struct instance_walk walk = { head,
				      head,
				      { .cpu_file = ALL_CPUS, .may_clear = may_clear } };

	if (knows_tracer() && head)
		bpf_loop(MAX_WALK, step_to_instance, &walk, 0);
}

static long sweep_marks(void *map, const struct buffer_key *key, const struct buffer_marks *marks,
			void *unused)
{
	if (id_of(key->instance) != key->instance_id)
		bpf_map_delete_elem(map, key);
	return 0;
}

static __always_inline void harvest_ftrace(void)
{
	if (!knows_tracer())
		return;
	bpf_for_each_map_elem(&buffer_marks, sweep_marks, NULL, 0);
	look_at_all(instance_list, false);
}

/* The private data of both kinds of pipe begins with one. Returns NULL for any other file. */
static __always_inline struct trace_iterator *iterator_of(struct file *file, bool *is_raw)
{
	static const char text[] = TV_TEXT_PIPE, raw[] = TV_RAW_PIPE;
	struct dentry *dentry = BPF_CORE_READ(file, f_path.dentry);
	char name[sizeof(raw) + 1] = {};

	if (BPF_CORE_READ(dentry, d_sb, s_magic) != TRACEFS_MAGIC)
		return NULL;
	bpf_probe_read_kernel_str(name, sizeof(name), BPF_CORE_READ(dentry, d_name.name));
	*is_raw = !bpf_strncmp(name, sizeof(name), raw);
	if (!*is_raw && bpf_strncmp(name, sizeof(name), text))
		return NULL;
	return BPF_CORE_READ(file, private_data);
}

/* Returns whether @holder's counts are wanted. */
static __noinline bool add_reader(u64 file, struct trace_iterator *iterator,
				  struct task_struct *holder)
{
	struct reader reader = {
		.instance = BPF_CORE_READ(iterator, tr),
		.cpu_file = BPF_CORE_READ(iterator, cpu_file),
	};

	if (!label_program(&reader.labels, holder))
		return false;
	label_instance(&reader.labels, reader.instance);
	reader.serial = __sync_fetch_and_add(&readers_seen, 1);
	tv_rule_count(&reader.labels, TV_DOMAIN_FTRACE, TV_FTRACE_READERS, 1);
	if ((int)bpf_map_update_elem(&readers, &file, &reader, BPF_NOEXIST))
		miss_ftrace();
	else
		__sync_fetch_and_add(&nr_readers, 1);
	return true;
}

static long answer_for_reader(void *map, const u64 *file, struct reader *reader, void *unused)
{
	add_to_row(&reader->labels, TV_DOMAIN_FTRACE, TV_FTRACE_OVERRUN, 0);
	return 0;
}

static long keep_readers_path(void *map, const u64 *file, const struct reader *reader, void *unused)
{
	keep_path(reader->labels.cgroup);
	return 0;
}

static __always_inline void forget_reader(u64 file)
{
	if (!(int)bpf_map_delete_elem(&readers, &file))
		__sync_fetch_and_add(&nr_readers, -1);
}

/* Returns whether @file is a reader whose counts are wanted. */
static __always_inline bool open_reader(struct file *file)
{
	struct task_struct *task = current_task();
	struct look look = {};
	struct trace_iterator *iterator = knows_tracer() ? iterator_of(file, &look.is_raw) : NULL;

	if (!iterator)
		return false;
	look.instance = BPF_CORE_READ(iterator, tr);
	look.cpu_file = BPF_CORE_READ(iterator, cpu_file);
	look.parent = BPF_CORE_READ(task, real_parent, tgid);
	look.is_mere_fork =
		BPF_CORE_READ((struct task_struct___tracer *)task, flags) & PF_FORKNOEXEC;
	forget_reader((u64)file); /* whose release was missed */
	look_at_instance(&look);
	return add_reader((u64)file, iterator, task);
}

static __always_inline void adopt_reader(struct file *file, struct task_struct *holder)
{
	bool is_raw;
	struct trace_iterator *iterator = knows_tracer() ? iterator_of(file, &is_raw) : NULL;

	if (iterator && holder && instance_list && !bpf_map_lookup_elem(&readers, &file))
		add_reader((u64)file, iterator, holder);
}

/* locks_remove_file(file) */
static __always_inline int on_file_close(const u64 *args)
{
	const u64 file = args[0];
	const struct reader *reader = nr_readers ? bpf_map_lookup_elem(&readers, &file) : NULL;

	if (!reader)
		return 0;
	look_at_instance(
		&(struct look){ .instance = reader->instance, .cpu_file = reader->cpu_file });
	forget_reader(file);
	return 0;
}

static __always_inline int on_clear(const u64 *args)
{
	look_at_all(instance_list, true);
	return 0;
}

/* An instance cannot be removed while it has a reader, and a job has no other counts. */
static __always_inline int on_rmdir(const u64 *args)
{
	if (!job_only)
		look_at_all(instance_list, false);
	return 0;
}

/*
 * The argument is the loader's descriptor for the top instance's file "trace". That instance is the
 * last on the list.
 */
SEC("raw_tp")
int find_instances(struct bpf_raw_tracepoint_args *ctx)
{
	struct task_struct *task = current_task();
	struct file *file = (void *)word_at(BPF_CORE_READ(task, files, fdt, fd) + ctx->args[0]);
	struct dentry___tracer *dentry = (void *)BPF_CORE_READ(file, f_path.dentry);
	struct trace_array *top = BPF_CORE_READ(dentry, d_inode, i_private);
	u64 head;

	if (!knows_tracer() || !top || BPF_CORE_READ(top, array_buffer.tr) != top ||
	    BPF_CORE_READ(top, name))
		return 0;
	head = (u64)BPF_CORE_READ(top, list.next);
	look_at_all(head, false);
	instance_list = head;
	return 0;
}

#endif
