/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Small ids for the names of PMUs, ftrace instances and BPF maps, handed out in any context. */
#ifndef TV_NAMES_H
#define TV_NAMES_H

#include <tracevet/counters.h>

#define TV_ID_NONE 0
#define TV_ID_OTHER 0xffff /* any name past the limit */

void tv_names_init(void);

/* Each of the three domains has ids of its own, and a label under which its rows show them. */
u16 tv_name_id(enum tv_domain domain, const char *name);
const char *tv_names_label(enum tv_domain domain);
/* Process context only. */
const char *tv_name_text(enum tv_domain domain, u16 id);

#endif
