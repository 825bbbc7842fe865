// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The probes that call this can be switched off, so a pointer that is kept here is only ever
 * compared. What is followed comes from a probe's arguments or from the kernel's own list.
 *
 * The lock of that list is private. But an instance leaves the list before event_trace_del_tracer(),
 * whose probe takes our lock, and which waits for a grace period before anything is freed.
 */
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/ring_buffer.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/trace_events.h>

#include <tracevet/overruns.h>

#include "account.h"
#include "instances.h"
#include "job.h"
#include "names.h"
#include "sources.h"
#include "totals.h"

#define MAX_BUFFERS (TV_MAX_INSTANCES * TV_BUFFERS_PER_INSTANCE)

/*
 * The start of the kernel's private struct of this name. A buffer is there only if it points back,
 * which also shows that the layout is this one.
 */
struct trace_array {
	struct list_head list;
	const char *name;
	struct {
		const struct trace_array *instance;
		struct trace_buffer *buffer;
		void *data;
		u64 time_start;
		int cpu;
	} buffers[TV_BUFFERS_PER_INSTANCE];
};

struct stats {
	u64 of[TV_NR_FTRACE_STATS];
};

struct followed {
	struct trace_buffer *buffer; /* NULL while free */
	const struct trace_array *instance;
	char name[TV_PMU_SIZE];
	unsigned int clearing; /* calls in progress */
	pid_t cleared_by;
	struct stats *seen; /* by CPU */
};

struct reader {
	const struct file *file; /* NULL once it is retired */
	const struct trace_array *instance;
	int cpu_file;
	struct tv_account account; /* holds references */
};

static DEFINE_RAW_SPINLOCK(lock);
static const struct list_head *instances;
static struct followed followed[MAX_BUFFERS];
static struct stats *all_seen;
static struct reader *readers; /* the oldest first */
static unsigned int nr_readers;
static bool started;

#define for_each_followed(each) \
	for (struct followed * (each) = followed; (each) < followed + MAX_BUFFERS; (each)++)

static const char *name_of(const struct trace_array *instance)
{
	return instance->name ?: TV_TOP_INSTANCE;
}

static struct stats stats_of(struct trace_buffer *buffer, int cpu)
{
	return (struct stats){ {
		[TV_FTRACE_OVERRUN] = ring_buffer_overrun_cpu(buffer, cpu),
		[TV_FTRACE_DROPPED] =
			tv_ftrace_dropped(ring_buffer_dropped_events_cpu(buffer, cpu),
					  ring_buffer_commit_overrun_cpu(buffer, cpu)),
	} };
}

/* A loss is counted once, so another job that reads the same CPU cannot be said to have none. */
static const struct tv_account *loser_of(const struct followed *entry, int cpu,
					 struct tv_account *unread)
{
	const struct tv_account *loser = NULL;

	for (unsigned int i = nr_readers; i--;) {
		const struct reader *reader = &readers[i];

		if (reader->instance != entry->instance || !tv_reads_cpu(reader->cpu_file, cpu))
			continue;
		if (!loser)
			loser = &reader->account;
		else
			tv_job_miss_unless(&reader->account, loser);
	}
	if (loser)
		return loser;
	unread->pmu = tv_name_id(TV_DOMAIN_FTRACE, entry->name);
	tv_account_set_task(unread, NULL);
	unread->kind = TV_KIND_UNREAD;
	return unread;
}

static void count_cpu(struct followed *entry, int cpu)
{
	const struct stats seen = entry->seen[cpu], now = stats_of(entry->buffer, cpu);
	const struct tv_account *loser;
	struct tv_account unread = {};

	entry->seen[cpu] = now;
	if (!started || !memcmp(&seen, &now, sizeof(now)))
		return;
	loser = loser_of(entry, cpu, &unread);
	for (u32 code = 0; code < TV_NR_FTRACE_STATS; code++) {
		const u64 gain = tv_ftrace_gain(seen.of[code], now.of[code]);

		if (now.of[code] < seen.of[code])
			tv_source_miss(TV_SOURCE_FTRACE);
		if (gain)
			tv_account_add(loser, TV_DOMAIN_FTRACE, code, gain);
	}
}

/* Nothing is written to a buffer while it is cleared, and its figures may be old or new. */
static void count(struct followed *entry, int cpu_file)
{
	int cpu;

	if (!entry || entry->clearing)
		return;
	for_each_possible_cpu(cpu) {
		if (tv_reads_cpu(cpu_file, cpu))
			count_cpu(entry, cpu);
	}
}

static struct followed *find(const struct trace_buffer *buffer)
{
	for_each_followed(each) {
		if (each->buffer == buffer)
			return each;
	}
	return NULL;
}

/* Returns NULL if @instance has no such buffer, or if there is no room. */
static struct followed *follow(const struct trace_array *instance, unsigned int which)
{
	struct trace_buffer *buffer = READ_ONCE(instance->buffers[which].buffer);
	struct followed *entry;

	if (instance->buffers[which].instance != instance || !buffer)
		return NULL;
	entry = find(buffer) ?: find(NULL);
	if (!entry) {
		tv_source_miss(TV_SOURCE_FTRACE);
	} else if (entry->buffer != buffer || entry->instance != instance) {
		*entry = (struct followed){ buffer, instance, .seen = entry->seen };
		strscpy(entry->name, name_of(instance), sizeof(entry->name));
		memset(entry->seen, 0, nr_cpu_ids * sizeof(*entry->seen));
	}
	return entry;
}

static void count_instance(const struct trace_array *instance, int cpu_file)
{
	for (unsigned int which = 0; which < TV_BUFFERS_PER_INSTANCE; which++)
		count(follow(instance, which), cpu_file);
}

/* An instance that leaves the list under our feet leads nowhere, so the walk starts again. */
static void count_all(void)
{
	for (const struct list_head *at = READ_ONCE(instances->next); at != instances;) {
		count_instance(container_of(at, struct trace_array, list), RING_BUFFER_ALL_CPUS);
		at = READ_ONCE(at->next);
		if (!at || at == LIST_POISON1)
			at = READ_ONCE(instances->next);
	}
}

/*
 * On x86 the trap of a kprobe counts as an NMI, where lockdep allows only a try. Waiting is safe
 * here, since no holder of the lock calls a function that is probed.
 */
static void enter(void) __acquires(RCU) __acquires(&lock)
{
	rcu_read_lock();
	while (!raw_spin_trylock(&lock))
		cpu_relax();
}

static void leave(void) __releases(&lock) __releases(RCU)
{
	raw_spin_unlock(&lock);
	rcu_read_unlock();
}

static void drop_retired(void)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < nr_readers; i++) {
		if (readers[i].file)
			readers[kept++] = readers[i];
		else
			tv_account_put(&readers[i].account);
	}
	nr_readers = kept;
}

void tv_instances_harvest(void)
{
	enter();
	count_all();
	drop_retired();
	leave();
}

void tv_readers_answer_roll(void)
{
	enter();
	drop_retired();
	for (unsigned int i = 0; i < nr_readers; i++)
		tv_totals_answer(&readers[i].account, TV_DOMAIN_FTRACE, TV_FTRACE_OVERRUN);
	leave();
}

bool tv_buffer_begin_clear(const struct trace_buffer *buffer)
{
	struct followed *entry;

	enter();
	if (!find(buffer))
		count_all();
	entry = find(buffer);
	if (entry) {
		count(entry, RING_BUFFER_ALL_CPUS);
		entry->clearing++;
		entry->cleared_by = current->tgid;
	}
	leave();
	return entry;
}

/* Not every CPU need have been cleared. The caller still keeps writers out. */
void tv_buffer_end_clear(const struct trace_buffer *buffer)
{
	struct followed *entry;
	int cpu;

	enter();
	entry = find(buffer);
	if (entry && entry->clearing && !--entry->clearing) {
		for_each_possible_cpu(cpu)
			entry->seen[cpu] = stats_of(entry->buffer, cpu);
	}
	leave();
}

static struct reader *find_reader(const struct file *file)
{
	for (unsigned int i = 0; i < nr_readers; i++) {
		if (readers[i].file == file)
			return &readers[i];
	}
	return NULL;
}

/* Its account is not let go here, as that is not for what may count as an NMI. */
static void retire(struct reader *reader)
{
	if (reader) {
		reader->file = NULL;
		reader->instance = NULL;
	}
}

void tv_instance_remove(const struct trace_array *instance)
{
	enter();
	count_instance(instance, RING_BUFFER_ALL_CPUS);
	for_each_followed(each) {
		if (each->instance == instance)
			each->buffer = NULL;
	}
	/* An instance with readers cannot be removed, so these were closed unseen. */
	for (unsigned int i = nr_readers; i--;) {
		if (readers[i].instance == instance)
			retire(&readers[i]);
	}
	leave();
}

static bool is_named(const struct file *file, const char *name)
{
	return !strcmp((const char *)file->f_path.dentry->d_name.name, name);
}

/* The private data of both kinds of pipe begins with one. It is NULL under O_PATH. */
static const struct trace_iterator *iterator_of(const struct file *file)
{
	if (file_inode(file)->i_sb->s_magic != TRACEFS_MAGIC || !S_ISREG(file_inode(file)->i_mode))
		return NULL;
	return is_named(file, TV_TEXT_PIPE) || is_named(file, TV_RAW_PIPE) ? file->private_data :
									     NULL;
}

static void add_reader(const struct file *file, const struct task_struct *holder)
{
	const struct trace_iterator *iterator = file->private_data;
	struct reader reader = { file, iterator->tr, iterator->cpu_file };

	reader.account.pmu = tv_name_id(TV_DOMAIN_FTRACE, name_of(iterator->tr));
	tv_account_set_task(&reader.account, holder);
	tv_account_add(&reader.account, TV_DOMAIN_FTRACE, TV_FTRACE_READERS, 1);
	if (holder == current)
		tv_job_tell_of_recorder(&reader.account, false);
	if (nr_readers == tv_reader_limit(nr_cpu_ids)) {
		tv_source_miss(TV_SOURCE_FTRACE);
		return;
	}
	tv_account_get(&reader.account);
	readers[nr_readers++] = reader;
}

static bool comes_late(const struct file *file, const struct trace_array *instance)
{
	const struct followed *entry = follow(instance, 0);

	return entry &&
	       tv_reader_is_late(is_named(file, TV_RAW_PIPE), current->flags & PF_FORKNOEXEC,
				 rcu_dereference(current->real_parent)->tgid, entry->cleared_by);
}

void tv_reader_open(const struct file *file)
{
	const struct trace_iterator *iterator = iterator_of(file);

	if (!iterator)
		return;
	enter();
	if (!comes_late(file, iterator->tr))
		count_instance(iterator->tr, iterator->cpu_file);
	retire(find_reader(file)); /* which was closed unseen */
	drop_retired();
	add_reader(file, current);
	leave();
}

void tv_reader_adopt(const struct file *file, const struct task_struct *holder)
{
	if (!iterator_of(file))
		return;
	enter();
	if (!find_reader(file))
		add_reader(file, holder);
	leave();
}

void tv_reader_close(const struct file *file)
{
	const struct trace_iterator *iterator = iterator_of(file);

	if (!iterator)
		return;
	enter();
	count_instance(iterator->tr, iterator->cpu_file);
	retire(find_reader(file));
	leave();
}

void tv_instances_start(void)
{
	enter();
	count_all();
	started = true;
	leave();
}

/* Any event leads to the top instance. That is never removed, and is the last on the list. */
static const char *find_instances(void)
{
	struct trace_event_file *event = trace_get_event_file(NULL, "sched", "sched_switch");
	const struct trace_array *top;

	if (IS_ERR(event))
		return "tracing is disabled in this kernel, as by lockdown";
	top = event->tr;
	trace_put_event_file(event);
	if (top->name || top->buffers[0].instance != top)
		return "this kernel's struct trace_array has a layout that is not known";
	instances = top->list.next;
	return NULL;
}

const char *tv_instances_init(void)
{
	const char *reason = find_instances();

	if (reason)
		return reason;
	all_seen = kvcalloc((size_t)MAX_BUFFERS * nr_cpu_ids, sizeof(*all_seen), GFP_KERNEL);
	readers = kvcalloc(tv_reader_limit(nr_cpu_ids), sizeof(*readers), GFP_KERNEL);
	if (!all_seen || !readers) {
		kvfree(readers);
		kvfree(all_seen);
		return "there was no memory to follow the buffers";
	}
	for_each_followed(each)
		each->seen = all_seen + (each - followed) * nr_cpu_ids;
	return NULL;
}

void tv_instances_exit(void)
{
	for (unsigned int i = 0; i < nr_readers; i++)
		retire(&readers[i]);
	drop_retired();
	kvfree(readers);
	kvfree(all_seen);
}
