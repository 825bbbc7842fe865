/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What advice on the size of perf's buffers has in common, for a recording and for live counts. */
#ifndef TV_COUNTERS_BUFFERS_H
#define TV_COUNTERS_BUFFERS_H

#include <tracevet/types.h>

#define KIB 1024ULL
#define MIB (KIB << 10)

#define TV_MAX_BUFFER (256 * MIB) /* for each CPU, and all of it locked in memory */
#define TV_DEFAULT_RING (512 * KIB) /* perf's, under the kernel's default limits */

/* A power of two, as perf's -m takes it. */
#define TV_SIZE_FORMAT "%llu%c"
#define TV_SIZE(bytes) (bytes) / ((bytes) < MIB ? KIB : MIB), (bytes) < MIB ? 'K' : 'M'

#define TV_FAILED_START_ADVICE                                                               \
	"These records have no data, so no buffer would help. Stop whatever else holds the " \
	"sink: another recorder, or tracing that was enabled in sysfs."

#define TV_SYSCTL_SIZE 64

/* On each CPU. */
struct tv_perf_sizes {
	u64 ring, aux;
};

struct tv_mmap_pages {
	char text[48];
};

/*
 * The value of perf record's -m, such as "256K,16M". It has both sizes, since with the second alone
 * perf would take all that it may lock for the ring.
 */
struct tv_mmap_pages tv_mmap_pages(struct tv_perf_sizes sizes);

/* The command that lets an ordinary user map those buffers, or "" if the default does. */
const char *tv_mlock_command(char text[static TV_SYSCTL_SIZE], u64 ring, u64 aux, u64 page);

#endif
