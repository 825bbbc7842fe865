/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TRACEVET_NUMBER_H
#define TRACEVET_NUMBER_H

#include <tracevet/types.h>

/* Returns 16 or more for what is no digit. */
static inline unsigned int tv_hex_digit(char c)
{
	if (c >= '0' && c <= '9')
		return c - '0';
	c |= 0x20;
	return c >= 'a' && c <= 'f' ? c - 'a' + 10 : 16;
}

/*
 * Parses all of @text as a decimal or 0x number. Unlike strtoull() and kstrtoull() it takes no
 * sign or space, and reads 010 as ten.
 */
static inline bool tv_parse_u64(const char *text, u64 *value)
{
	unsigned int base = 10;
	u64 sum = 0;

	if (text[0] == '0' && (text[1] | 0x20) == 'x') {
		base = 16;
		text += 2;
	}
	do {
		const unsigned int digit = tv_hex_digit(*text);

		if (digit >= base || __builtin_mul_overflow(sum, base, &sum) ||
		    __builtin_add_overflow(sum, digit, &sum))
			return false;
	} while (*++text);
	*value = sum;
	return true;
}

/* For counts from a file, which may be made up: a sum must not wrap around to a small one. */
static inline u64 tv_add_capped(u64 a, u64 b)
{
	return a + b < a ? ~0ULL : a + b;
}

#endif
