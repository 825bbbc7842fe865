/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Reads the module's counters, and hands counts to it. */
#ifndef TV_COUNTERS_MODULE_H
#define TV_COUNTERS_MODULE_H

#include "lib/counters/feed.h"

extern const struct tv_producer tv_module_producer;

/* Needs no privilege. */
bool tv_module_is_loaded(void);

/* Fails with the cause and its fix: the module is absent, debugfs unmounted or permission lacking. */
int tv_module_check(struct tv_error *err);

/* Adds @count to a reported counter. A NULL @program is the calling one. */
int tv_module_report(enum tv_domain domain, u64 number, u64 count, const char *program,
		     struct tv_error *err);

#endif
