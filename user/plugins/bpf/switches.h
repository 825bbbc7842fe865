/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The settings that silence hooks without a word to their users. */
#ifndef TV_BPF_SWITCHES_H
#define TV_BPF_SWITCHES_H

#include <stdlib.h>

#include <tracevet/counters.h>

#include "lib/base/sysfs.h"

#define FTRACE_SWITCH "/proc/sys/kernel/ftrace_enabled"
#define KPROBES_SWITCH "/sys/kernel/debug/kprobes/enabled"

/*
 * No hook may come off while this holds. Linux would leave stale flags on the function, find them
 * when its last user of ftrace goes, and shut ftrace down for good.
 */
static inline bool ftrace_is_off(void)
{
	return !tv_sysfs_number(FTRACE_SWITCH, 1);
}

/* Returns NULL while it works. This holds for kprobes too, as most on a function's entry use it. */
static inline const char *why_ftrace_is_silent(void)
{
	char value[8];

	if (!tv_sysfs_read(value, sizeof(value), FTRACE_SWITCH) || atoi(value))
		return NULL;
	/* A dead ftrace refuses to be read. */
	return *value ? "kernel.ftrace_enabled is 0" : TV_FTRACE_DEAD;
}

static inline bool kprobes_are_off(void)
{
	return !tv_sysfs_number(KPROBES_SWITCH, 1);
}

#endif
