/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What stock perf record maps, and what the host's limits leave for it. Sizes are in bytes. */
#ifndef TV_DOCTOR_PERF_SIZES_H
#define TV_DOCTOR_PERF_SIZES_H

#include "lib/counters/buffers.h"
#include "lib/host/host.h"

/* The data ring that perf gives an unprivileged user, and that advice puts beside an AUX size. */
#define TV_PERF_RING_SIZE (256 << 10)

/* The data ring that perf derives from a perf_event_mlock_kb of @mlock bytes; 0 if none. */
u64 tv_perf_ring_of(const struct tv_host *host, u64 mlock);

/* What perf maps when it has no -m, were perf_event_mlock_kb @mlock bytes. */
struct tv_perf_sizes tv_perf_defaults(const struct tv_host *host, u64 mlock);

/* How much such a recording locks, over all CPUs. */
u64 tv_perf_total(const struct tv_host *host, struct tv_perf_sizes sizes);

/* The largest AUX buffer for each CPU, beside TV_PERF_RING_SIZE, whose total is within @total. */
u64 tv_perf_aux_within(const struct tv_host *host, u64 total);

#endif
