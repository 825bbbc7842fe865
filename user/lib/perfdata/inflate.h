/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* perf's compressed records hold one zstd frame between them, which need not end. */
#ifndef TV_PERFDATA_INFLATE_H
#define TV_PERFDATA_INFLATE_H

#include <tracevet/types.h>

struct tv_perf_inflater;

/* Returns NULL without memory. */
struct tv_perf_inflater *tv_perf_inflater_new(void);
void tv_perf_inflater_free(struct tv_perf_inflater *inflater);

/* The @bytes must stay until tv_perf_inflate() falls short. */
void tv_perf_inflater_give(struct tv_perf_inflater *inflater, const u8 *bytes, size_t size);

#define TV_INFLATE_MAX_VIEW (1 << 20)

/*
 * Points @bytes at what has been unpacked and not taken, and returns its size. That is less than
 * @size, which is at most TV_INFLATE_MAX_VIEW, only if the input is used up or faulty.
 */
size_t tv_perf_inflate(struct tv_perf_inflater *inflater, size_t size, const u8 **bytes);
void tv_perf_inflater_take(struct tv_perf_inflater *inflater, size_t size);

/* zstd's reason, or NULL. */
const char *tv_perf_inflater_fault(const struct tv_perf_inflater *inflater);

/* No recording unpacks to more than this many times its size, after the first 256 MiB. */
#define TV_INFLATE_MAX_RATIO 4096

bool tv_perf_inflater_is_bomb(const struct tv_perf_inflater *inflater);

#endif
