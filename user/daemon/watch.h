/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Follows the counters from the module to BPF and back, as the module comes and goes. */
#ifndef TV_DAEMON_WATCH_H
#define TV_DAEMON_WATCH_H

#include "lib/counters/feed.h"

/* Starts as { .allowed = TV_FEED_MODULE | TV_FEED_BPF }, or one of the two. */
struct watch {
	unsigned int allowed;
	struct tv_feed feed; /* open if it has a producer */
	s64 bpf_retry_ms;
	struct tv_error module_failure, bpf_failure;
};

/* Replaces @set. If nothing counts, it has no producer and each source has the reason. */
void watch_read(struct watch *watch, struct tv_counters *set);
void watch_close(struct watch *watch);

#endif
