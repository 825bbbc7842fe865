/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* For counters.bpf.c: the perf events that have a ring, and what they have lost. */
#ifndef TV_BPF_EVENTS_BPF_H
#define TV_BPF_EVENTS_BPF_H

#include <tracevet/stops.h>

#include "plugins/bpf/tally.bpf.h"

#define MARK_COUNT_BITS 48

struct ring {
	struct perf_event *event;
	u64 mark; /* mark_of() it, when its losses were last counted */
	struct tv_rule_ctx labels;
	struct tv_stops stops;
	u32 user;
	bool overwrites, traces;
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

const volatile u32 event_limit;

u32 nr_rings, nr_of_user[TV_NR_USERS];
bool started; /* an event that is not remembered has counted none of its loss */
bool turned_away; /* and one may still be open */

static __always_inline u64 tv_rule_cmpxchg(u64 *word, u64 from, u64 to)
{
	return __sync_val_compare_and_swap(word, from, to);
}

static u64 now_ms(void)
{
	return bpf_ktime_get_ns() / 1000000;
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
	ring->traces = BPF_CORE_READ(event, pmu, setup_aux);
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
	keep_path(labels.cgroup);
	if (now > seen && !((now - seen) >> (MARK_COUNT_BITS - 1)) &&
	    tv_rule_cmpxchg(&ring->mark, seen, now) == seen)
		tv_rule_lost_records(&labels, seen, now, overwrites);
	if (tv_stops_off_since(&ring->stops))
		tv_stops_harvest(&labels, &ring->stops, now_ms());
	return 0;
}

static long answer_roll(void *map, const u64 *key, struct ring *ring, void *unused)
{
	if (tv_is_recorder(ring->labels.buffers, ring->traces))
		add_to_row(&ring->labels, TV_DOMAIN_PERF, TV_PERF_LOST_RECORDS, 0);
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

#endif
