/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TV_COUNTERS_DAEMON_H
#define TV_COUNTERS_DAEMON_H

#include "lib/counters/feed.h"

/* Reads tracevetd's snapshot, and refuses a stale one. TV_FEED_FRESH has it make a new one. */
extern const struct tv_producer tv_daemon_producer;

#endif
