/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The columns of the code tables that only user code carries. */
#ifndef TV_COUNTERS_ADVICE_H
#define TV_COUNTERS_ADVICE_H

#include <tracevet/counters.h>

/* Both return whole sentences, or NULL for an unknown code. */
const char *tv_code_meaning(enum tv_domain domain, u64 number);
const char *tv_code_advice(enum tv_domain domain, u64 number);

/* "host" or "application" for a CUDA failure; NULL for any other code. */
const char *tv_code_blame(enum tv_domain domain, u64 number);

#define TV_NO_CODE (-1)

/* The number that a CUDA code had before release 10.1, or TV_NO_CODE. */
int tv_cuda_legacy_number(u64 number);

#endif
