/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * For counters.bpf.c: how counts reach the loader with their owners. The loader keeps the ledger,
 * and here they only gather until its next delivery:
 *
 *	a hook		adds to the note of the present generation, or makes one
 *	the loader	begins a new generation
 *	deliver		closes each older note, copies it out and deletes it
 */
#ifndef TV_BPF_NOTES_BPF_H
#define TV_BPF_NOTES_BPF_H

#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#include "plugins/bpf/rows.h"

/*
 * An open note has its row, plus one, above its count. A deleted entry is used again at once, so a
 * hook that was held up must be able to tell that it is no longer the note that it found.
 */
#define NOTE_COUNT_BITS 48
#define NOTE_TRIES 8

#define NEWS_TO_WAKE 512

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1); /* set by the loader */
	__type(key, struct note_key);
	__type(value, struct note);
} notes SEC(".maps");

/*
 * Each of the job's recorders, as a struct tv_recorder; a shorter word asks for a delivery. The name
 * is TV_OWN_RINGBUF.
 */
struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1); /* set by the loader */
} tracevet_jobs SEC(".maps");

struct quota notes_quota;
u32 generation;
u32 nr_news; /* notes and paths made in it */
struct delivery delivered[MAX_DELIVERED];
u32 nr_delivered;

static __always_inline u32 *share_of(struct quota *quota, u32 payer)
{
	u64 user = payer % TV_NR_USERS;

	/* The verifier does not know what a remainder can be. */
	asm volatile("" : "+r"(user));
	return &quota->of_user[user < TV_NR_USERS ? user : 0];
}

static __always_inline bool quota_allows(struct quota *quota, u32 limit, u32 payer)
{
	return tv_may_follow(limit, quota->used, *share_of(quota, payer));
}

static __always_inline void quota_take(struct quota *quota, u32 payer)
{
	u32 word = 0;

	__sync_fetch_and_add(&quota->used, 1);
	__sync_fetch_and_add(share_of(quota, payer), 1);
	if (__sync_fetch_and_add(&nr_news, 1) % NEWS_TO_WAKE == NEWS_TO_WAKE - 1)
		bpf_ringbuf_output(&tracevet_jobs, &word, sizeof(word), 0);
}

static __always_inline void quota_give_back(struct quota *quota, u32 payer)
{
	__sync_fetch_and_add(&quota->used, -1);
	__sync_fetch_and_add(share_of(quota, payer), -1);
}

struct noting {
	struct note_key key;
	struct note note; /* as a new one would be */
	u64 n;
	bool is_done;
};

static long try_to_note(u32 attempt, struct noting *noting)
{
	const u32 payer = noting->key.owner.payer;
	struct note *note;
	u64 count;

	noting->key.generation = *(volatile u32 *)&generation;
	note = bpf_map_lookup_elem(&notes, &noting->key);
	if (!note) {
		if (!quota_allows(&notes_quota, NOTES_LIMIT, payer))
			return 1;
		if ((int)bpf_map_update_elem(&notes, &noting->key, &noting->note, BPF_NOEXIST))
			return 0;
		quota_take(&notes_quota, payer);
	} else {
		count = *(volatile u64 *)&note->count;
		if (count >> NOTE_COUNT_BITS != noting->key.row + 1U)
			return 0;
		note->last_ns = noting->note.last_ns;
		note->buffers = noting->note.buffers;
		if (__sync_val_compare_and_swap(&note->count, count, count + noting->n) != count)
			return 0;
	}
	noting->is_done = true;
	return 1;
}

/* @noting has its key, its n and its buffers. Returns false if there is no room. */
static __always_inline bool write_note(struct noting *noting)
{
	noting->note.count = ((noting->key.row + 1ULL) << NOTE_COUNT_BITS) + noting->n;
	noting->note.first_ns = noting->note.last_ns = bpf_ktime_get_boot_ns();
	bpf_loop(NOTE_TRIES, try_to_note, noting, 0);
	return noting->is_done;
}

static long deliver_note(void *map, const struct note_key *key, struct note *note, void *unused)
{
	const u64 index = nr_delivered;
	struct delivery *to;
	u64 count;

	if (index >= MAX_DELIVERED)
		return 1;
	if (key->generation == generation)
		return 0;
	to = &delivered[index];
	count = __sync_lock_test_and_set(&note->count, 0);
	to->key = *key;
	to->note = *note;
	to->note.count = count & ((1ULL << NOTE_COUNT_BITS) - 1);
	nr_delivered += !!count;
	if (!(int)bpf_map_delete_elem(&notes, &to->key))
		quota_give_back(&notes_quota, to->key.owner.payer);
	return 0;
}

/* There may be more if it has delivered all that it can. */
SEC("raw_tp")
int deliver(void *ctx)
{
	nr_delivered = 0;
	bpf_for_each_map_elem(&notes, deliver_note, NULL, 0);
	return 0;
}

#endif
