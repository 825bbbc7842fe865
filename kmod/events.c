// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The kernel counts each event's lost records itself, in event->lost_samples. Reading that now and
 * then, and a last time as the event is freed, is exact and puts nothing on the sample path.
 *
 * Hooks may run with preemption off, where PREEMPT_RT allows no allocation, so the table is made at
 * load. An event sits within WINDOW slots of its hash. A search covers the whole window, so removal
 * needs no tombstone, and as only a live event is ever looked up, look-ups need no lock.
 */
#include <linux/hash.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "events.h"
#include "job.h"
#include "sources.h"

#define WINDOW 128
#define HARVEST_PERIOD HZ /* how late a last-seen time can be */

struct entry {
	struct tv_account account; /* holds a reference to its job */
	u64 seen;
};

static unsigned int max_events;
module_param(max_events, uint, 0444);
MODULE_PARM_DESC(max_events,
		 "Mapped perf events to follow at once (default: 512 a CPU, at least 32768)");

static DEFINE_RAW_SPINLOCK(table_lock); /* for changes, and for reading an event from its slot */
static struct perf_event **slots;
static struct entry *entries;
static unsigned int bits, nr_tracked;
static bool started;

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

static void harvest(unsigned int slot)
{
	const u64 lost = atomic64_read(&slots[slot]->lost_samples);
	struct entry *entry = &entries[slot];

	tv_rule_lost_records(&entry->account, entry->seen, lost);
	entry->seen = lost;
}

static void forget(unsigned int slot)
{
	harvest(slot);
	tv_job_put(entries[slot].account.job);
	WRITE_ONCE(slots[slot], NULL);
	WRITE_ONCE(nr_tracked, nr_tracked - 1);
}

static void remember(struct perf_event *event, const struct task_struct *user)
{
	const int slot = nr_tracked < max_events ? find_slot(event, NULL) : -1;
	struct entry *entry;

	if (slot < 0) {
		tv_source_miss(TV_SOURCE_LOST_RECORDS);
		return;
	}
	entry = &entries[slot];
	entry->seen = atomic64_read(&event->lost_samples);
	rcu_read_lock();
	tv_account_of_event(&entry->account, event, user);
	entry->account.job = tv_job_get(entry->account.job);
	rcu_read_unlock();
	/* Pairs with tv_event_account(). */
	smp_store_release(&slots[slot], event);
	WRITE_ONCE(nr_tracked, nr_tracked + 1);
}

void tv_event_track(struct perf_event *event, const struct task_struct *user)
{
	raw_spin_lock(&table_lock);
	if (find_slot(event, event) < 0)
		remember(event, user);
	raw_spin_unlock(&table_lock);
}

void tv_event_release(struct perf_event *event)
{
	struct tv_account account;
	int slot;

	/* An inherited event has no ring and no count: both are its parent's. */
	if (event->parent)
		return;

	raw_spin_lock(&table_lock);
	slot = find_slot(event, event);
	if (slot >= 0) {
		forget(slot);
	} else if (started && atomic64_read(&event->lost_samples)) {
		/* It found the table full. Late is better than never. */
		rcu_read_lock();
		tv_account_of_event(&account, event, current);
		tv_rule_lost_records(&account, 0, atomic64_read(&event->lost_samples));
		rcu_read_unlock();
	}
	raw_spin_unlock(&table_lock);
}

const struct tv_account *tv_event_account(const struct perf_event *event, struct tv_account *spare)
{
	int slot;

	event = event->parent ?: event;
	slot = find_slot(event, event);
	if (slot < 0) {
		tv_account_of_event(spare, event, NULL);
		return spare;
	}
	/* Pairs with remember(). */
	smp_rmb();
	return &entries[slot].account;
}

static void for_each_tracked(void (*visit)(unsigned int slot))
{
	for (unsigned int slot = 0; slot < BIT(bits) && READ_ONCE(nr_tracked); slot++) {
		if (!READ_ONCE(slots[slot]))
			continue;
		raw_spin_lock(&table_lock);
		if (slots[slot])
			visit(slot);
		raw_spin_unlock(&table_lock);
		cond_resched();
	}
}

void tv_events_harvest(void)
{
	for_each_tracked(harvest);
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

void tv_events_start(void)
{
	set_started(true);
	harvest_regularly(NULL);
}

void tv_events_stop(void)
{
	set_started(false);
	cancel_delayed_work_sync(&harvester);
	for_each_tracked(forget);
}

int tv_events_init(void)
{
	if (!max_events)
		max_events = max(32768U, 512 * num_possible_cpus());
	max_events = min(max_events, 1U << 22);
	bits = order_base_2(max(2 * max_events, (unsigned int)WINDOW));
	slots = kvcalloc(BIT(bits), sizeof(*slots), GFP_KERNEL);
	entries = kvcalloc(BIT(bits), sizeof(*entries), GFP_KERNEL);
	if (slots && entries)
		return 0;
	tv_events_exit();
	return -ENOMEM;
}

void tv_events_exit(void)
{
	kvfree(entries);
	kvfree(slots);
}
