/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * How the kernel limits perf's buffers. perf_mmap() charges them first to an allowance that all of
 * a user's recorders share, perf_event_mlock_kb for each online CPU, and then to the process's
 * RLIMIT_MEMLOCK. Sizes are in bytes.
 */
#ifndef TV_HOST_MEMORY_H
#define TV_HOST_MEMORY_H

#include "lib/host/host.h"

/* A size of the description's, held to where no sum of sizes overflows. */
u64 tv_kib_to_bytes(s64 kib);

/* The kernel's default for perf_event_mlock_kb. */
u64 tv_default_mlock(const struct tv_host *host);

/* Whether neither limit applies to this process. */
bool tv_locks_freely(const struct tv_host *host);

/* The user's whole allowance, were perf_event_mlock_kb @mlock bytes. */
u64 tv_allowance(const struct tv_host *host, u64 mlock);

/*
 * The most that a trial maps; anything above is worked out from the limits, to spare the page
 * cache. Where there is no limit to find, perf's default AUX buffer for root is enough.
 */
u64 tv_trial_size(const struct tv_host *host);

/* Rounds down to what a ring or an AUX buffer can be: a power of two of pages, or 0. */
u64 tv_buffer_within(const struct tv_host *host, u64 bytes);

#endif
