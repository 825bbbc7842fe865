/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * How a hook's arguments become counts. The module and the BPF programs both compile this, so
 * they cannot disagree. The includer defines tv_rule_count() and what a struct tv_rule_ctx is.
 */
#ifndef TRACEVET_RULES_H
#define TRACEVET_RULES_H

#include <linux/perf_event.h>

#include <tracevet/counters.h>

struct tv_rule_ctx;

static void tv_rule_count(const struct tv_rule_ctx *ctx, enum tv_domain domain, u32 code, u64 n);

/*
 * perf_event_aux_event(event, head, size, flags). One record may carry several flags.
 * PERF_AUX_FLAG_OVERWRITE and the PMU's format bits are no errors. The size of an OVERWRITE record
 * is no amount of trace: Intel PT gives that of its whole snapshot buffer at each switch of task.
 */
static inline void tv_rule_aux(const struct tv_rule_ctx *ctx, u64 size, u64 flags)
{
	tv_rule_count(ctx, TV_DOMAIN_PERF, TV_PERF_AUX_RECORDS, 1);
	if (size && !(flags & PERF_AUX_FLAG_OVERWRITE))
		tv_rule_count(ctx, TV_DOMAIN_PERF, TV_PERF_AUX_BYTES, size);
	if (flags & PERF_AUX_FLAG_TRUNCATED)
		tv_rule_count(ctx, TV_DOMAIN_PERF, TV_PERF_AUX_TRUNCATED, 1);
	if (flags & PERF_AUX_FLAG_PARTIAL)
		tv_rule_count(ctx, TV_DOMAIN_PERF, TV_PERF_AUX_PARTIAL, 1);
	if (flags & PERF_AUX_FLAG_COLLISION)
		tv_rule_count(ctx, TV_DOMAIN_PERF, TV_PERF_AUX_COLLISION, 1);
}

/* perf_log_throttle(event, enable), which also logs the end of throttling. */
static inline void tv_rule_throttle(const struct tv_rule_ctx *ctx, int enable)
{
	if (!enable)
		tv_rule_count(ctx, TV_DOMAIN_PERF, TV_PERF_THROTTLE, 1);
}

/* perf_log_lost_samples(event, lost) */
static inline void tv_rule_lost_samples(const struct tv_rule_ctx *ctx, u64 lost)
{
	if (lost)
		tv_rule_count(ctx, TV_DOMAIN_PERF, TV_PERF_LOST_SAMPLES, lost);
}

/*
 * event->lost_samples, despite its name, counts the records that the ring turned away, and is what
 * PERF_FORMAT_LOST reads. @seen of them are counted already. A ring that @overwrites is never full,
 * and turns records away only while its recorder has paused it.
 */
static inline void tv_rule_lost_records(const struct tv_rule_ctx *ctx, u64 seen, u64 now,
					bool overwrites)
{
	if (now > seen)
		tv_rule_count(ctx, TV_DOMAIN_PERF,
			      overwrites ? TV_PERF_PAUSED_RECORDS : TV_PERF_LOST_RECORDS,
			      now - seen);
}

/* The return of perf_event_open(). */
static inline void tv_rule_open(const struct tv_rule_ctx *ctx, long ret)
{
	if (ret < 0)
		tv_rule_count(ctx, TV_DOMAIN_OPEN, (u32)-ret, 1);
}

#endif
