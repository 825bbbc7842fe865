/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Small ids for the names of PMUs, handed out in any context. */
#ifndef TV_NAMES_H
#define TV_NAMES_H

#include <linux/types.h>

#define TV_MAX_PMUS 64

#define TV_ID_NONE 0
#define TV_ID_OTHER 0xffff /* any name past the limit */

extern struct tv_names tv_pmu_names;

void tv_names_init(void);
u16 tv_name_id(struct tv_names *names, const char *name);
/* Process context only. */
const char *tv_name_text(const struct tv_names *names, u16 id);

#endif
