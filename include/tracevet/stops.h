/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * How long tracing was off. The perf core disables an event whose AUX record is truncated, and it
 * is up to the recorder to enable it again:
 *
 *	record   record   TRUNCATED            enabled, or trace again   record
 *	   |------- on -------|--------- off ------------|------- on -------|
 *
 * Time on is counted only for a ring that has been truncated, so that CPUs which idle do not thin
 * out the share of one that lost its trace. Inherited events share their parent's ring but are
 * disabled one by one, so only the one that was truncated last can end a stop.
 *
 * A ring has one writer at a time, perhaps in NMI, while readers harvest on other CPUs. Whoever
 * moves off_since counts the time that it moved by. The includer defines tv_rule_cmpxchg().
 */
#ifndef TRACEVET_STOPS_H
#define TRACEVET_STOPS_H

#include <tracevet/rules.h>

/* Times are in milliseconds since boot. All zeros to begin with. */
struct tv_stops {
	u64 off_since; /* 0 while tracing is on */
	u64 on_since;
	const void *stopped; /* the event that was truncated, or NULL once it is gone */
	bool was_truncated;
};

static u64 tv_rule_cmpxchg(u64 *word, u64 from, u64 to);

static inline u64 tv_stops_off_since(const struct tv_stops *stops)
{
	return *(const volatile u64 *)&stops->off_since;
}

/* Counts a stop that is still open, up to @now. */
static inline void tv_stops_harvest(const struct tv_rule_ctx *ctx, struct tv_stops *stops, u64 now)
{
	const u64 since = tv_stops_off_since(stops);

	if (since && now > since && tv_rule_cmpxchg(&stops->off_since, since, now) == since)
		tv_rule_count(ctx, TV_DOMAIN_PERF, TV_PERF_AUX_OFF_MS, now - since);
}

/* @event traces again. A harvest gets in the way at most once a millisecond. */
static inline void tv_stops_resume(const struct tv_rule_ctx *ctx, struct tv_stops *stops,
				   const void *event, u64 now)
{
	u64 since = tv_stops_off_since(stops), found;

	if (!since || (stops->stopped && stops->stopped != event))
		return;
	found = tv_rule_cmpxchg(&stops->off_since, since, 0);
	if (found != since && tv_rule_cmpxchg(&stops->off_since, found, 0) != found)
		return;
	stops->on_since = now;
	if (found && now > found)
		tv_rule_count(ctx, TV_DOMAIN_PERF, TV_PERF_AUX_OFF_MS, now - found);
}

/* @event has made an AUX record. */
static inline void tv_stops_record(const struct tv_rule_ctx *ctx, struct tv_stops *stops,
				   const void *event, u64 size, u64 flags, u64 now)
{
	const bool truncated = flags & PERF_AUX_FLAG_TRUNCATED;

	if (!stops->on_since)
		stops->on_since = now;
	if (size && !truncated)
		tv_stops_resume(ctx, stops, event, now);
	if (truncated) {
		stops->stopped = event;
		stops->was_truncated = true;
	}
	if (!stops->was_truncated || tv_stops_off_since(stops))
		return;
	if (now > stops->on_since) {
		tv_rule_count(ctx, TV_DOMAIN_PERF, TV_PERF_AUX_ON_MS, now - stops->on_since);
		stops->on_since = now;
	}
	if (truncated)
		tv_rule_cmpxchg(&stops->off_since, 0, now);
}

/* The inherited @event is being freed. */
static inline void tv_stops_child_gone(struct tv_stops *stops, const void *event)
{
	if (stops->stopped == event)
		stops->stopped = NULL;
}

#endif
