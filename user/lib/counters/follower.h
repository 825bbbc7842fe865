/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Follows the counters from one producer to the next, as the module comes and goes. */
#ifndef TV_COUNTERS_FOLLOWER_H
#define TV_COUNTERS_FOLLOWER_H

#include "lib/counters/feed.h"

/* The caller sets the first two, and leaves the rest zero. */
struct tv_follower {
	unsigned int flags; /* enum tv_feed_flags */
	bool returns_to_module; /* from BPF, although that starts a new epoch */

	struct tv_feed feed; /* open if it has a producer */
	s64 bpf_retry_ms;
	unsigned int bpf_doublings;
	struct tv_error bpf_failure;
};

/* Replaces @set. If nothing counts, it fails, and @set has no producer and the reason in each source. */
int tv_follower_read(struct tv_follower *follower, struct tv_counters *set, struct tv_error *err);
/* Has the next reading try BPF if it needs to, however lately that failed. */
void tv_follower_retry(struct tv_follower *follower);
void tv_follower_close(struct tv_follower *follower);

#endif
