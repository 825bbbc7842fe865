/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A clock that is never set, and that runs on while the host is suspended. */
#ifndef TV_BASE_CLOCK_H
#define TV_BASE_CLOCK_H

#include <time.h>

#include <tracevet/types.h>

#define TV_NS_PER_S 1000000000LL

static inline s64 tv_clock_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * TV_NS_PER_S + now.tv_nsec;
}

static inline s64 tv_clock_ms(void)
{
	return tv_clock_ns() / 1000000;
}

static inline bool tv_is_older(const struct timespec *a, const struct timespec *b)
{
	return a->tv_sec != b->tv_sec ? a->tv_sec < b->tv_sec : a->tv_nsec < b->tv_nsec;
}

#endif
