/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TV_BASE_CACHE_H
#define TV_BASE_CACHE_H

/* The step for prefetching; where lines are longer, some prefetches are spare. */
#define TV_CACHE_LINE 64

#endif
