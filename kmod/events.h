/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The perf events that have a ring: whose they are, and how many records they have lost. */
#ifndef TV_EVENTS_H
#define TV_EVENTS_H

#include "account.h"

int tv_events_init(void);

/*
 * The table holds no reference, so an event may be tracked only while every free is sure to reach
 * tv_event_release(). Neither sleeps or allocates, and neither is for interrupts.
 */
void tv_event_track(struct perf_event *event, const struct task_struct *user);
void tv_event_release(struct perf_event *event);

/* Tracks the events that have a ring already (adopt.c). Fails only on a fatal signal. */
int tv_events_adopt(void);
/* From here on, an event that is released untracked is one that found the table full. */
void tv_events_start(void);
/* Forgets all events. Nothing may call tv_event_track() any more. */
void tv_events_stop(void);
void tv_events_exit(void);

/* Counts what open events have lost since the last call. May sleep. */
void tv_events_harvest(void);

/* The account of a live @event, perhaps made in @spare. Needs rcu_read_lock(); safe in NMI. */
const struct tv_account *tv_event_account(const struct perf_event *event, struct tv_account *spare);

#endif
