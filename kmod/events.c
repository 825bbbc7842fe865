// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The kernel counts each event's lost records itself, in event->lost_samples. Reading that now and
 * then, and a last time as the event is freed, is exact and puts nothing on the sample path.
 *
 * Hooks may run with preemption off, where PREEMPT_RT allows no allocation, so the table is made at
 * load. An event sits within WINDOW slots of its hash. A search covers the whole window, so removal
 * needs no tombstone, and as only a live event is ever looked up, look-ups need no lock.
 */
#include <linux/cred.h>
#include <linux/hash.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>
#include <linux/workqueue.h>

#include "events.h"
#include "ftrace.h"
#include "job.h"
#include "totals.h"

#include <tracevet/stops.h>

#define WINDOW 128
#define HARVEST_PERIOD HZ /* how late a last-seen time can be */

struct entry {
	struct tv_account account; /* holds references */
	struct tv_pending pending;
	u64 seen;
	struct tv_stops stops;
	u16 user;
	bool overwrites, traces;
};

static unsigned int max_events;
module_param(max_events, uint, 0444);
MODULE_PARM_DESC(max_events,
		 "Mapped perf events to follow at once (default: 512 a CPU, at least 32768)");

static DEFINE_RAW_SPINLOCK(table_lock); /* for changes, and for reading an event from its slot */
static struct perf_event **slots;
static struct entry *entries;
static u32 *mappers; /* by the hash of a ring, the slot of an event that last had it */
static unsigned int bits, nr_tracked, nr_of_user[TV_NR_USERS];
static bool started; /* an event that is not in the table has counted none of its loss */

static DEFINE_MUTEX(catch_up_lock);
static atomic_t turned_away; /* 1 if such an event may still be open */

static void harvest_regularly(struct work_struct *work);
static DECLARE_DEFERRABLE_WORK(harvester, harvest_regularly);

/* The first slot in @event's window that holds @wanted, or -1. */
static int find_slot(const struct perf_event *event, const struct perf_event *wanted)
{
	const unsigned int first = hash_ptr(event, bits);

	for (unsigned int i = 0; i < WINDOW; i++) {
		const unsigned int slot = (first + i) & (BIT(bits) - 1);

		if (READ_ONCE(slots[slot]) == wanted)
			return slot;
	}
	return -1;
}

static u64 tv_rule_cmpxchg(u64 *word, u64 from, u64 to)
{
	return cmpxchg64(word, from, to);
}

static u64 now_ms(void)
{
	return ktime_get_mono_fast_ns() / NSEC_PER_MSEC;
}

static void harvest(struct entry *entry, void *unused)
{
	const u64 lost = atomic64_read(&slots[entry - entries]->lost_samples);

	tv_rule_lost_records(&entry->account, entry->seen, lost, entry->overwrites);
	entry->seen = lost;
	if (tv_stops_off_since(&entry->stops))
		tv_stops_harvest(&entry->account, &entry->stops, now_ms());
	tv_account_settle(&entry->account);
}

/* Does not touch the event. */
static void forget(struct entry *entry, void *unused)
{
	tv_account_put(&entry->account);
	nr_of_user[entry->user]--;
	WRITE_ONCE(slots[entry - entries], NULL);
	WRITE_ONCE(nr_tracked, nr_tracked - 1);
}

/* Returns the slot of @event, which is new unless it had one, or -1. */
static int remember(struct perf_event *event, const struct task_struct *holder)
{
	const u16 user = __kuid_val(task_uid(holder)) % TV_NR_USERS;
	int slot = find_slot(event, event);
	struct entry *entry;

	if (slot >= 0 || !tv_may_follow(max_events, nr_tracked, nr_of_user[user]))
		return slot;
	slot = find_slot(event, NULL);
	if (slot < 0)
		return slot;
	entry = &entries[slot];
	*entry = (struct entry){
		.seen = started ? 0 : atomic64_read(&event->lost_samples),
		.user = user,
		.overwrites = event->attr.write_backward,
	};
	rcu_read_lock();
	tv_account_of_event(&entry->account, event, holder);
	tv_account_get(&entry->account);
	rcu_read_unlock();
	entry->account.pending = &entry->pending;
	/* Pairs with entry_of(). */
	smp_store_release(&slots[slot], event);
	nr_of_user[user]++;
	WRITE_ONCE(nr_tracked, nr_tracked + 1);
	return slot;
}

/* An inherited event has no ring and no count: both are its parent's. */
static struct entry *entry_of(const struct perf_event *event)
{
	const struct perf_event *root = event->parent ?: event;
	const int slot = find_slot(root, root);

	if (slot < 0)
		return NULL;
	/* Pairs with remember(). */
	smp_rmb();
	return &entries[slot];
}

static void measure(struct entry *entry, struct vm_area_struct *vma)
{
	if (vma->vm_pgoff) {
		entry->account.buffers.aux = vma_pages(vma);
	} else {
		entry->account.buffers.ring = vma_pages(vma);
		entry->overwrites = !(vma->vm_flags & VM_WRITE);
	}
}

/* A redirected event is never mapped, so it takes what is known of @rb from one that was. */
static void share_ring(unsigned int slot, const void *rb)
{
	u32 *mapper = &mappers[hash_ptr(rb, bits)];
	const struct entry *known = &entries[*mapper];

	if (slots[*mapper] && READ_ONCE(slots[*mapper]->rb) == rb && known->account.buffers.ring) {
		entries[slot].account.buffers = known->account.buffers;
		entries[slot].overwrites = known->overwrites;
	} else {
		*mapper = slot;
	}
}

/* The call may yet fail. If the event has a ring already, it can only add an AUX buffer. */
void tv_event_map(struct perf_event *event, struct vm_area_struct *vma)
{
	int slot;

	if (!vma->vm_pgoff != !READ_ONCE(event->rb))
		return;
	raw_spin_lock(&table_lock);
	slot = remember(event, current);
	if (slot >= 0)
		measure(&entries[slot], vma);
	raw_spin_unlock(&table_lock);
}

static void turn_away(void)
{
	tv_source_miss(TV_SOURCE_LOST_RECORDS);
	atomic_set(&turned_away, 1);
}

/* The caller's locks keep the event's PMU. */
void tv_event_attach(struct perf_event *event, const void *rb)
{
	const bool traces = event->pmu && event->pmu->setup_aux;
	const struct tv_account *account;
	struct tv_account spare;
	int slot;

	rcu_read_lock();
	raw_spin_lock(&table_lock);
	slot = remember(event, current);
	if (slot >= 0) {
		entries[slot].traces = traces;
		share_ring(slot, rb);
	}
	raw_spin_unlock(&table_lock);

	account = tv_event_account(event, &spare);
	if (slot < 0) {
		turn_away();
		tv_job_miss(account);
	}
	if (tv_is_recorder(account->buffers, traces))
		tv_job_tell_of_recorder(account, traces);
	rcu_read_unlock();
}

bool tv_event_adopt(struct perf_event *event, const struct task_struct *holder,
		    struct vm_area_struct *vma)
{
	const void *rb = READ_ONCE(event->rb);
	bool is_new;
	int slot;

	raw_spin_lock(&table_lock);
	is_new = find_slot(event, event) < 0;
	slot = remember(event, holder);
	/* What was seen as it was mapped stands, since a mapping can be changed or repeated. */
	if (slot >= 0 && vma &&
	    !(vma->vm_pgoff ? entries[slot].account.buffers.aux :
			      entries[slot].account.buffers.ring))
		measure(&entries[slot], vma);
	if (slot >= 0 && rb && (is_new || vma))
		share_ring(slot, rb);
	if (slot < 0 && !started)
		turn_away();
	raw_spin_unlock(&table_lock);
	return is_new;
}

/* It found the table full. Late is better than never. */
static void count_unfollowed(const struct perf_event *event)
{
	const u64 lost = atomic64_read(&event->lost_samples);
	struct tv_account account;

	if (!started || !lost)
		return;
	rcu_read_lock();
	tv_account_of_event(&account, event, current);
	tv_rule_lost_records(&account, 0, lost, event->attr.write_backward);
	rcu_read_unlock();
}

void tv_event_release(struct perf_event *event)
{
	struct entry *entry;

	/* Every task that ends under a recorder comes here, so children take no lock. */
	if (event->parent) {
		entry = entry_of(event);
		if (entry)
			tv_stops_child_gone(&entry->stops, event);
		return;
	}
	raw_spin_lock(&table_lock);
	entry = entry_of(event);
	if (entry) {
		harvest(entry, NULL);
		forget(entry, NULL);
	} else {
		count_unfollowed(event);
	}
	raw_spin_unlock(&table_lock);
}

const struct tv_account *tv_event_account(const struct perf_event *event, struct tv_account *spare)
{
	const struct entry *entry = entry_of(event);

	if (entry)
		return &entry->account;
	tv_account_of_event(spare, event->parent ?: event, NULL);
	return spare;
}

void tv_event_aux(const struct perf_event *event, u64 size, u64 flags)
{
	struct entry *entry = entry_of(event);
	struct tv_account spare;

	tv_rule_aux(entry ? &entry->account : tv_event_account(event, &spare), size, flags);
	if (entry)
		tv_stops_record(&entry->account, &entry->stops, event, size, flags, now_ms());
}

void tv_event_enable(const struct perf_event *event)
{
	struct entry *entry = event->pmu->setup_aux ? entry_of(event) : NULL;

	if (entry)
		tv_stops_resume(&entry->account, &entry->stops, event, now_ms());
}

static void for_each_tracked(void (*visit)(struct entry *entry, void *arg), void *arg)
{
	for (unsigned int slot = 0; slot < BIT(bits) && READ_ONCE(nr_tracked); slot++) {
		if (!READ_ONCE(slots[slot]))
			continue;
		raw_spin_lock(&table_lock);
		if (slots[slot])
			visit(&entries[slot], arg);
		raw_spin_unlock(&table_lock);
		cond_resched();
	}
}

/* With ftrace dead, a free may have gone unseen. */
void tv_events_harvest(void)
{
	if (READ_ONCE(nr_tracked) && !tv_ftrace_is_dead())
		for_each_tracked(harvest, NULL);
}

/* An event that was adopted is known to trace only by its AUX buffer. */
static bool is_tracer(const struct entry *entry)
{
	return entry->traces || entry->account.buffers.aux;
}

static bool is_recorder(const struct entry *entry)
{
	return tv_is_recorder(entry->account.buffers, is_tracer(entry));
}

static void answer_roll(struct entry *entry, void *unused)
{
	if (is_recorder(entry))
		tv_totals_answer(&entry->account, TV_DOMAIN_PERF, TV_PERF_LOST_RECORDS);
}

void tv_events_answer_roll(void)
{
	for_each_tracked(answer_roll, NULL);
}

static void introduce(struct entry *entry, void *job)
{
	if (is_recorder(entry))
		tv_job_introduce(job, &entry->account, is_tracer(entry));
}

void tv_events_introduce(struct tv_job *job)
{
	for_each_tracked(introduce, job);
}

int tv_events_catch_up(void)
{
	int found = mutex_lock_killable(&catch_up_lock);

	if (found)
		return found;
	if (READ_ONCE(started) && atomic_xchg(&turned_away, 0) && !tv_ftrace_is_dead())
		found = tv_events_adopt();
	if (found)
		atomic_set(&turned_away, 1);
	mutex_unlock(&catch_up_lock);
	return found;
}

static void harvest_regularly(struct work_struct *work)
{
	tv_events_harvest();
	queue_delayed_work(system_power_efficient_wq, &harvester, HARVEST_PERIOD);
}

static void set_started(bool value)
{
	raw_spin_lock(&table_lock);
	started = value;
	raw_spin_unlock(&table_lock);
}

int tv_events_start(void)
{
	const int ret = tv_events_adopt();

	if (ret < 0)
		return ret;
	set_started(true);
	harvest_regularly(NULL);
	return 0;
}

void tv_events_stop(void)
{
	set_started(false);
	cancel_delayed_work_sync(&harvester);
	for_each_tracked(forget, NULL);
}

int tv_events_init(void)
{
	max_events = min(max_events ?: tv_event_limit(num_possible_cpus()), 1U << 22);
	bits = order_base_2(max(2 * max_events, (unsigned int)WINDOW));
	slots = kvcalloc(BIT(bits), sizeof(*slots), GFP_KERNEL);
	entries = kvcalloc(BIT(bits), sizeof(*entries), GFP_KERNEL);
	mappers = kvcalloc(BIT(bits), sizeof(*mappers), GFP_KERNEL);
	if (slots && entries && mappers)
		return 0;
	tv_events_exit();
	return -ENOMEM;
}

void tv_events_exit(void)
{
	kvfree(mappers);
	kvfree(entries);
	kvfree(slots);
}
