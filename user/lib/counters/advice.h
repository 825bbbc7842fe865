/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The columns of the code tables that only user code carries. */
#ifndef TV_COUNTERS_ADVICE_H
#define TV_COUNTERS_ADVICE_H

#include <tracevet/counters.h>

/* Both return NULL for an unknown code. */
const char *tv_code_meaning(enum tv_domain domain, u64 number);
const char *tv_code_advice(enum tv_domain domain, u64 number);

#endif
