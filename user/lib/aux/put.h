/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Text for dumps, where printf() or a loop over characters would take most of the time. These write
 * no NUL and return the end, past which they may have scribbled on 16 bytes.
 */
#ifndef TV_AUX_PUT_H
#define TV_AUX_PUT_H

#include <endian.h>

#include <tracevet/types.h>

/* A product with this has a byte in all eight places. */
#define TV_EACH_BYTE 0x0101010101010101ULL

static inline char *tv_put_string(char *text, const char *string)
{
	return mempcpy(text, string, strlen(string));
}

/* Eight characters, the first in the top byte. */
static inline void tv_put_eight(char *text, u64 characters)
{
	characters = htobe64(characters);
	memcpy(text, &characters, sizeof(characters));
}

static inline u64 tv_hex_characters(u32 value)
{
	u64 digits = value;

	digits = (digits | digits << 16) & 0x0000ffff0000ffff;
	digits = (digits | digits << 8) & 0x00ff00ff00ff00ff;
	digits = (digits | digits << 4) & 0x0f0f0f0f0f0f0f0f;
	/* Adding 6 carries into bit 4 just where a letter is due. */
	return digits + '0' * TV_EACH_BYTE +
	       ('a' - '0' - 10) * ((digits + 6 * TV_EACH_BYTE) >> 4 & TV_EACH_BYTE);
}

static inline char *tv_put_hex(char *text, u64 value, unsigned int min_digits)
{
	const unsigned int blanks = __builtin_clzll(value | 1ULL << 4 * (min_digits - 1)) / 4;

	value <<= 4 * blanks;
	tv_put_eight(text, tv_hex_characters(value >> 32));
	if (blanks < 8)
		tv_put_eight(text + 8, tv_hex_characters(value));
	return text + 16 - blanks;
}

static inline char *tv_put_decimal(char *text, u64 value)
{
	char *end = text + 1;

	for (u64 rest = value; rest >= 10; rest /= 10)
		end++;
	for (char *digit = end; digit > text; value /= 10)
		*--digit = '0' + value % 10;
	return end;
}

#endif
