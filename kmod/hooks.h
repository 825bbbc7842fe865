/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A hook that cannot attach marks its source unavailable, and does not fail the load. */
#ifndef TV_HOOKS_H
#define TV_HOOKS_H

/* The perf domain (hooks.c). Fails only on a fatal signal. */
int tv_hooks_init(void);
void tv_hooks_exit(void);

/* The open domain (opens.c). */
void tv_opens_init(void);
void tv_opens_exit(void);

#endif
