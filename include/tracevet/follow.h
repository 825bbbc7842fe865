/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Which perf events the module and BPF follow, and what both keep about each. */
#ifndef TRACEVET_FOLLOW_H
#define TRACEVET_FOLLOW_H

#include <linux/perf_event.h>

#include <tracevet/counters.h>

/* Users are told apart by their id modulo this. */
#define TV_NR_USERS 1021

/* How many events are followed at once by default, whoever opens them. */
static inline u32 tv_event_limit(u32 nr_cpus)
{
	return nr_cpus > 64 ? 512 * nr_cpus : 32768;
}

/* There is room past the limit, so that one user who reaches it does not hide the others' loss. */
static inline u32 tv_event_room(u32 limit)
{
	return limit + limit / 4;
}

static inline bool tv_may_follow(u32 limit, u32 followed, u32 of_this_user)
{
	return followed < limit || (followed < tv_event_room(limit) && of_this_user < limit / 16);
}

static inline enum tv_kind tv_kind_of(u32 type, u64 config)
{
	return type == PERF_TYPE_SOFTWARE && config == PERF_COUNT_SW_BPF_OUTPUT ? TV_KIND_BPF :
										  TV_KIND_PLAIN;
}

/* An event's buffers, in pages. Both are 0 where they are not known. */
struct tv_buffers {
	u32 ring; /* with the control page, which is all that a program maps to read a counter */
	u32 aux;
};

static inline bool tv_is_recorder(struct tv_buffers buffers, bool traces)
{
	return buffers.ring != 1 || traces;
}

/* Whether a counter's row tells the size of the buffers, since the advice depends on it. */
static inline bool tv_shows_buffers(enum tv_domain domain, u32 code)
{
	return domain == TV_DOMAIN_BPF ||
	       (domain == TV_DOMAIN_PERF &&
		(code == TV_PERF_LOST_RECORDS || code == TV_PERF_AUX_TRUNCATED));
}

#endif
