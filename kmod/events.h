/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The perf events that have a ring: whose they are, and what they have lost. */
#ifndef TV_EVENTS_H
#define TV_EVENTS_H

#include "account.h"

struct vm_area_struct;

int tv_events_init(void);

/*
 * The table holds no reference, so the first three may be called only while every free is sure to
 * reach tv_event_release(). None sleeps or allocates, and none is for interrupts.
 */
void tv_event_map(struct perf_event *event, struct vm_area_struct *vma);
void tv_event_attach(struct perf_event *event, const void *rb);
/* @holder has @event through @vma, or for NULL a descriptor. Returns if it was not followed. */
bool tv_event_adopt(struct perf_event *event, const struct task_struct *holder,
		    struct vm_area_struct *vma);
void tv_event_release(struct perf_event *event);

/* Adopts all that it finds, and returns how many (adopt.c). Fails only on a fatal signal. */
int tv_events_adopt(void);
/* Follows the events that have a ring already. Fails likewise. */
int tv_events_start(void);
/* Forgets all events. Nothing may add one any more. */
void tv_events_stop(void);
void tv_events_exit(void);

/* Counts what open events have lost since the last call. May sleep. */
void tv_events_harvest(void);
/* For each recorder; see tv_totals_call_roll(). May sleep. */
void tv_events_answer_roll(void);
/* Tells a new @job of the recorders that are in its cgroup already. May sleep. */
void tv_events_introduce(struct tv_job *job);
/*
 * Tries again the open events that found the table full. Returns about how many there were, whose
 * loss the last harvest did not count. Fails only on a fatal signal.
 */
int tv_events_catch_up(void);

/* The rest take a live event, and are safe in NMI. The last two need rcu_read_lock(). */
void tv_event_enable(const struct perf_event *event);
void tv_event_aux(const struct perf_event *event, u64 size, u64 flags);
/* The account may be made in @spare. */
const struct tv_account *tv_event_account(const struct perf_event *event, struct tv_account *spare);

#endif
