/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TV_DAEMON_CLOCK_H
#define TV_DAEMON_CLOCK_H

#include <time.h>

#include <tracevet/types.h>

/* Milliseconds on a clock that is never set. */
static inline s64 clock_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

#endif
