// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A ring buffer belongs to the process that made it. Its drops gather in its entry, and are counted
 * once a second, at each reading, and as the map is freed.
 *
 * The probe costs every reservation on the host something. So unless the whole host is watched, it
 * goes in as a job makes a ring buffer, before that system call returns, and comes off after the last.
 *
 * As in events.c, the table is made at load, a map sits within WINDOW slots of its hash, and since
 * only a live map is ever looked up, look-ups need no lock.
 */
#include <linux/bpf.h>
#include <linux/hash.h>
#include <linux/magic.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/task_work.h>
#include <linux/workqueue.h>

#include <tracevet/ringbufs.h>

#include "account.h"
#include "ftrace.h"
#include "job.h"
#include "names.h"
#include "reserves.h"
#include "ringbufs.h"
#include "totals.h"

#define BITS 12 /* twice TV_MAX_RINGBUFS */
#define WINDOW 32
#define HARVEST_PERIOD HZ

struct entry {
	struct tv_account account; /* holds references */
	atomic64_t drops; /* that are not counted yet */
	struct callback_head on_return; /* of its maker from the system call */
	bool is_awaited; /* that is to come, so the account stays and the slot is not to be used */
};

static bool whole_host;
module_param_named(ringbufs, whole_host, bool, 0444);
MODULE_PARM_DESC(ringbufs, "Count the drops of all BPF ring buffers, and not only of jobs'");

static DEFINE_RAW_SPINLOCK(table_lock); /* for changes, and for reading a map from its slot */
static const struct bpf_map **slots;
static struct entry *entries;
static unsigned int nr_followed;
static u8 nr_of_hash[BIT(BITS)]; /* spares most maps that are not followed a search */

static DEFINE_MUTEX(probe_lock);

static void harvest_regularly(struct work_struct *work);
static DECLARE_DELAYED_WORK(harvester, harvest_regularly);

static unsigned int slot_at(const struct bpf_map *map, unsigned int i)
{
	return (hash_ptr(map, BITS) + i) & (BIT(BITS) - 1);
}

static void add_followed(const struct bpf_map *map, int change)
{
	u8 *of_hash = &nr_of_hash[slot_at(map, 0)];

	WRITE_ONCE(*of_hash, *of_hash + change);
	WRITE_ONCE(nr_followed, nr_followed + change);
}

/* Returns -1 if @map is not followed. */
static int slot_of(const struct bpf_map *map)
{
	if (!READ_ONCE(nr_of_hash[slot_at(map, 0)]))
		return -1;
	for (unsigned int i = 0; i < WINDOW; i++) {
		if (READ_ONCE(slots[slot_at(map, i)]) == map)
			return slot_at(map, i);
	}
	return -1;
}

static struct entry *entry_of(const struct bpf_map *map)
{
	const int slot = slot_of(map);

	if (slot < 0)
		return NULL;
	/* Pairs with remember(). */
	smp_rmb();
	return &entries[slot];
}

/* A name is kept only once it has to be shown. */
static const struct tv_account *named(struct tv_account *account, const struct bpf_map *map)
{
	account->pmu = tv_name_id(TV_DOMAIN_BPF, map->name);
	account->buffers.ring = map->max_entries / PAGE_SIZE + 1;
	return account;
}

static void count(struct tv_account *account, const struct bpf_map *map, u64 drops)
{
	tv_account_add(named(account, map), TV_DOMAIN_BPF, TV_BPF_RINGBUF_DROPS, drops);
}

bool tv_ringbuf_is_watched(const struct bpf_map *map)
{
	return whole_host || slot_of(map) >= 0;
}

/* A map has no entry if the table was full, or if only a pin or a program held it at the load. */
void tv_ringbuf_drop(const struct bpf_map *map)
{
	struct entry *entry = entry_of(map);
	struct tv_account nobody = {};

	if (entry) {
		atomic64_inc(&entry->drops);
		return;
	}
	rcu_read_lock();
	tv_account_set_task(&nobody, NULL);
	count(&nobody, map, 1);
	rcu_read_unlock();
}

static void harvest(struct entry *entry)
{
	const u64 drops = atomic64_xchg(&entry->drops, 0);

	if (drops)
		count(&entry->account, slots[entry - entries], drops);
}

/* Does not touch the map. */
static void forget(struct entry *entry)
{
	if (!entry->is_awaited)
		tv_account_put(&entry->account);
	add_followed(slots[entry - entries], -1);
	WRITE_ONCE(slots[entry - entries], NULL);
}

/* Needs table_lock and rcu_read_lock(). Returns NULL if there is no room. */
static struct entry *remember(const struct bpf_map *map, const struct tv_account *account)
{
	for (unsigned int i = 0; nr_followed < TV_MAX_RINGBUFS && i < WINDOW; i++) {
		const unsigned int slot = slot_at(map, i);
		struct entry *entry = &entries[slot];

		if (slots[slot] || entry->is_awaited)
			continue;
		*entry = (struct entry){ .account = *account };
		tv_account_get(&entry->account);
		/* Pairs with entry_of(). */
		smp_store_release(&slots[slot], map);
		add_followed(map, 1);
		return entry;
	}
	return NULL;
}

/* Returns whether @visit was true of any. */
static bool visit_followed(bool (*visit)(struct entry *entry))
{
	bool any = false;

	for (unsigned int slot = 0; slot < BIT(BITS) && READ_ONCE(nr_followed); slot++) {
		if (!READ_ONCE(slots[slot]))
			continue;
		raw_spin_lock(&table_lock);
		any |= slots[slot] && visit(&entries[slot]);
		raw_spin_unlock(&table_lock);
		cond_resched();
	}
	return any;
}

/* Returns whether a job still wants the count. */
static bool harvest_for_job(struct entry *entry)
{
	harvest(entry);
	return tv_job_wants(&entry->account);
}

/* With ftrace dead, a free may have gone unseen. */
static bool harvest_all(void)
{
	return READ_ONCE(nr_followed) && !tv_ftrace_is_dead() && visit_followed(harvest_for_job);
}

void tv_ringbufs_harvest(void)
{
	harvest_all();
}

static bool answer_roll(struct entry *entry)
{
	/* Without a job, its drops are not being counted. */
	if (whole_host || tv_job_wants(&entry->account))
		tv_totals_answer(named(&entry->account, slots[entry - entries]), TV_DOMAIN_BPF,
				 TV_BPF_RINGBUF_DROPS);
	return false;
}

void tv_ringbufs_answer_roll(void)
{
	if (!tv_ftrace_is_dead())
		visit_followed(answer_roll);
}

static void harvest_soon(void)
{
	queue_delayed_work(system_power_efficient_wq, &harvester, HARVEST_PERIOD);
}

/* The maker of a ring buffer that this walk misses has yet to take the lock and start the probe. */
static void harvest_regularly(struct work_struct *work)
{
	struct tv_source_state probe = {};

	mutex_lock(&probe_lock);
	/* A probe that is found silent now shows a miss at every later reading. */
	tv_reserves_read(&probe);
	if (harvest_all() || whole_host)
		harvest_soon();
	else
		tv_reserves_stop();
	mutex_unlock(&probe_lock);
}

static void begin_use(struct tv_job *job, const void *state)
{
	struct tv_ringbuf_use *use = tv_job_ringbufs(job);
	const struct tv_source_state *probe = state;

	if (!use->has_begun)
		use->missed_before = probe->missed;
	use->has_begun = true;
	if (probe->reason[0])
		strscpy(use->blind, probe->reason, sizeof(use->blind));
}

/* The wait in tv_ftrace_detach() keeps this code in place for the instructions after module_put(). */
static void start_probe(struct callback_head *head)
{
	struct entry *entry = container_of(head, struct entry, on_return);
	struct tv_source_state probe = {};

	mutex_lock(&probe_lock);
	tv_reserves_start();
	tv_reserves_read(&probe);
	tv_for_each_job_of(&entry->account, begin_use, &probe);
	harvest_soon();
	mutex_unlock(&probe_lock);

	raw_spin_lock(&table_lock);
	if (!slots[entry - entries])
		tv_account_put(&entry->account);
	entry->is_awaited = false;
	raw_spin_unlock(&table_lock);
	module_put(THIS_MODULE);
}

/* A hook cannot sleep. This is task_work_add(), which Linux does not export, for a running call. */
static void start_probe_on_return(struct entry *entry)
{
	struct callback_head *work = &entry->on_return;

	if (!tv_job_wants(&entry->account) || !try_module_get(THIS_MODULE))
		return;
	entry->is_awaited = true;
	init_task_work(work, start_probe);
	do {
		work->next = READ_ONCE(current->task_works);
	} while (cmpxchg(&current->task_works, work->next, work) != work->next);
	set_thread_flag(TIF_NOTIFY_RESUME);
}

static void mark_made(struct tv_job *job, const void *entry)
{
	atomic_or(entry ? TV_RINGBUF_MADE : TV_RINGBUF_NO_ROOM, &tv_job_ringbufs(job)->marks);
}

static void mark_read(struct tv_job *job, const void *arg)
{
	const struct entry *entry = arg;

	if (!entry || !tv_job_has(job, &entry->account))
		atomic_or(TV_RINGBUF_BORROWED, &tv_job_ringbufs(job)->marks);
}

/* Needs rcu_read_lock(). */
static void account_for(struct tv_account *account, const struct bpf_map *map,
			const struct task_struct *task)
{
	tv_account_set_task(account, task);
	if (strcmp(map->name, TV_OWN_RINGBUF) != 0)
		return;
	account->job = NULL;
	account->cgroup = NULL;
}

/* security_bpf_map(map, mode) precedes each new descriptor. */
static void on_map_open(struct ftrace_regs *fregs)
{
	const struct bpf_map *map = (const struct bpf_map *)tv_ftrace_arg(fregs, 0);
	struct tv_account account = {};
	struct entry *entry = NULL;

	if (map->map_type != BPF_MAP_TYPE_RINGBUF || !tv_map_is_new(atomic64_read(&map->refcnt)))
		return;
	rcu_read_lock();
	account_for(&account, map, current);
	raw_spin_lock(&table_lock);
	if ((whole_host || tv_job_wants(&account)) && slot_of(map) < 0)
		entry = remember(map, &account);
	if (entry)
		start_probe_on_return(entry);
	raw_spin_unlock(&table_lock);
	tv_for_each_job_of(&account, mark_made, entry);
	tv_job_tell_of_recorder(&account, false);
	rcu_read_unlock();
}

/* bpf_map_mmap(file, vma), by which a ring buffer's reader begins. */
static void on_map_mmap(struct ftrace_regs *fregs)
{
	const struct file *file = (const struct file *)tv_ftrace_arg(fregs, 0);
	const struct bpf_map *map = file->private_data;
	struct tv_account account = {};

	if (map->map_type != BPF_MAP_TYPE_RINGBUF)
		return;
	rcu_read_lock();
	account_for(&account, map, current);
	tv_for_each_job_of(&account, mark_read, entry_of(map));
	tv_job_tell_of_recorder(&account, false);
	rcu_read_unlock();
}

/* security_bpf_map_free(map), by when no program can be using it. */
static void on_map_free(struct ftrace_regs *fregs)
{
	struct entry *entry = entry_of((const struct bpf_map *)tv_ftrace_arg(fregs, 0));

	if (!entry)
		return;
	raw_spin_lock(&table_lock);
	harvest(entry);
	forget(entry);
	raw_spin_unlock(&table_lock);
}

/* A free that went unseen would leave a dangling pointer, so that hook is first in and last out. */
static struct hook {
	const char *function;
	tv_ftrace_call *call;
	struct ftrace_ops *ops; /* while it is attached */
} hooks[] = {
	{ "security_bpf_map_free", on_map_free },
	{ "security_bpf_map", on_map_open },
	{ "bpf_map_mmap", on_map_mmap },
};

void tv_ringbufs_adopt(const struct file *file, const struct task_struct *holder)
{
	const struct bpf_map *map = file->private_data;
	struct tv_account account = {};

	if (!whole_host || !hooks[0].ops ||
	    file_inode(file)->i_sb->s_magic != ANON_INODE_FS_MAGIC ||
	    strcmp((const char *)file->f_path.dentry->d_name.name, "bpf-map") != 0 ||
	    map->map_type != BPF_MAP_TYPE_RINGBUF)
		return;
	rcu_read_lock();
	tv_account_set_task(&account, holder);
	account.job = NULL; /* holding is not making */
	raw_spin_lock(&table_lock);
	if (slot_of(map) < 0)
		remember(map, &account);
	raw_spin_unlock(&table_lock);
	rcu_read_unlock();
}

static void view_for_job(struct tv_source_state *state, const struct tv_ringbuf_use *use)
{
	const u32 marks = atomic_read(&use->marks);
	const char *gap = tv_ringbuf_gap(marks) ?: use->blind;

	if (tv_ringbuf_needs_probe(marks) && use->has_begun) {
		tv_reserves_read(state);
		state->missed -= use->missed_before;
	}
	if (*gap)
		strscpy(state->reason, gap, sizeof(state->reason));
}

void tv_ringbufs_view(struct tv_source_state *state, struct tv_job *job)
{
	const struct tv_ringbuf_use *use = job ? tv_job_ringbufs(job) : NULL;

	if (!use && !whole_host) {
		strscpy(state->reason,
			"only jobs under 'tracevet run' are watched, unless the module is loaded with ringbufs=1",
			sizeof(state->reason));
		state->is_aside = true;
		return;
	}
	/* A job with no ring buffer does not wait while another's probe comes or goes. */
	if (state->reason[0] || (use && !atomic_read(&use->marks)))
		return;
	mutex_lock(&probe_lock);
	if (use)
		view_for_job(state, use);
	else
		tv_reserves_read(state);
	mutex_unlock(&probe_lock);
}

static bool forget_unread(struct entry *entry)
{
	forget(entry);
	return false;
}

static void detach_hooks(void)
{
	for (size_t i = ARRAY_SIZE(hooks); i--;) {
		if (!i)
			visit_followed(forget_unread);
		if (hooks[i].ops)
			tv_ftrace_detach(hooks[i].ops);
		hooks[i].ops = NULL;
	}
}

static bool attach_hooks(void)
{
	for (struct hook *hook = hooks; hook < hooks + ARRAY_SIZE(hooks); hook++) {
		struct ftrace_ops *ops = tv_ftrace_attach(hook->function, hook->call);

		if (IS_ERR(ops)) {
			tv_source_fail(TV_SOURCE_RINGBUF, "hooking %s() failed: %pe",
				       hook->function, ops);
			detach_hooks();
			return false;
		}
		hook->ops = ops;
	}
	return true;
}

int tv_ringbufs_init(void)
{
	slots = kvcalloc(BIT(BITS), sizeof(*slots), GFP_KERNEL);
	entries = kvcalloc(BIT(BITS), sizeof(*entries), GFP_KERNEL);
	if (!slots || !entries) {
		tv_ringbufs_exit();
		return -ENOMEM;
	}
	tv_source_declare(TV_SOURCE_RINGBUF, "ftrace", "bpf_ringbuf_reserve", tv_ftrace_poll);
	/* Without the system call there is no ring buffer, and so no drop to miss. */
	if (IS_ENABLED(CONFIG_BPF_SYSCALL) && attach_hooks() && whole_host) {
		tv_reserves_start();
		harvest_soon();
	}
	return 0;
}

void tv_ringbufs_exit(void)
{
	cancel_delayed_work_sync(&harvester);
	tv_reserves_stop();
	detach_hooks();
	kvfree(entries);
	kvfree(slots);
}
