/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The ftrace domain. If it cannot be watched, its source is unavailable and the load goes on. */
#ifndef TV_OVERRUNS_H
#define TV_OVERRUNS_H

#include "sources.h"

struct file;
struct task_struct;

#if defined(CONFIG_EVENT_TRACING) && defined(CONFIG_KRETPROBES)
void tv_overruns_init(void);
void tv_overruns_exit(void);

/* Brings the counts up to date. None of these is for interrupts, and none sleeps. */
void tv_overruns_harvest(void);
/* For each reader; see tv_totals_call_roll(). */
void tv_overruns_answer_roll(void);
/* Follows @file if it is a reader that is not followed yet. The caller keeps it open. */
void tv_overruns_adopt(const struct file *file, const struct task_struct *holder);
#else
static inline void tv_overruns_init(void)
{
	tv_source_declare(TV_SOURCE_FTRACE, "kretprobe", "ring_buffer_reset", NULL);
	tv_source_fail(TV_SOURCE_FTRACE, "this kernel lacks event tracing or kretprobes");
}

static inline void tv_overruns_exit(void)
{
}

static inline void tv_overruns_harvest(void)
{
}

static inline void tv_overruns_answer_roll(void)
{
}

static inline void tv_overruns_adopt(const struct file *file, const struct task_struct *holder)
{
}
#endif

#endif
