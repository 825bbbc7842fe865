/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the readers of each format share. Private to this folder. */
#ifndef TV_CPU_READER_H
#define TV_CPU_READER_H

#include <tracevet/cpuid.h>
#include <tracevet/number.h>

#include "lib/cpu/cpus.h"

/* What follows @prefix at the start of @text, in any letter case, or NULL. */
static inline const char *tv_after(const char *text, const char *prefix)
{
	const size_t len = strlen(prefix);

	return strncasecmp(text, prefix, len) != 0 ? NULL : text + len;
}

/* Takes a number from *@text and moves past it. 0x makes it hexadecimal whatever @base is. */
static inline bool tv_take_number(const char **text, unsigned int base, u32 *value)
{
	const char *p = *text;
	u64 sum = 0;

	if (p[0] == '0' && (p[1] | 0x20) == 'x') {
		base = 16;
		p += 2;
	}
	if (tv_hex_digit(*p) >= base)
		return false;
	for (unsigned int digit; (digit = tv_hex_digit(*p)) < base; p++) {
		sum = sum * base + digit;
		if (sum >> 32)
			return false;
	}
	*text = p;
	*value = sum;
	return true;
}

#endif
