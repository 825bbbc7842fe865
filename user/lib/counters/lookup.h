/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Finds a code from the way that people and programs write it. */
#ifndef TV_COUNTERS_LOOKUP_H
#define TV_COUNTERS_LOOKUP_H

#include <tracevet/codes.h>

/* With @legacy, the number that CUDA gave it before release 10.1, or TV_NO_CODE. */
s64 tv_code_number(const struct tv_code *code, bool legacy);

/* Both return NULL for an unknown code. Where calls negate a domain's codes, so may @number. */
const struct tv_code *tv_find_code_number(enum tv_domain domain, u64 number, bool legacy);
/* @text is such a number, or a name in any letter case, with or without its prefix. */
const struct tv_code *tv_find_code(enum tv_domain domain, const char *text, bool legacy);

#endif
