// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>

#include "lib/base/escape.h"

size_t tv_utf8_length(const char *text)
{
	static const u32 smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const u8 *p = (const u8 *)text;
	size_t len;
	u32 c;

	if (p[0] < 0x80)
		return 1;
	if (p[0] < 0xc0 || p[0] > 0xf4)
		return 0;
	len = p[0] < 0xe0 ? 2 : p[0] < 0xf0 ? 3 : 4;
	c = p[0] & (0x7f >> len);
	for (size_t i = 1; i < len; i++) {
		if ((p[i] & 0xc0) != 0x80)
			return 0;
		c = c << 6 | (p[i] & 0x3f);
	}
	return c < smallest[len] || c > 0x10ffff || (c >= 0xd800 && c <= 0xdfff) ? 0 : len;
}

/* C0 and C1 controls, and the marks that reorder or break a line (U+2028-202E, U+2066-2069). */
static bool is_control(const u8 *p)
{
	if (p[0] == 0xe2)
		return (p[1] == 0x80 && p[2] >= 0xa8 && p[2] <= 0xae) ||
		       (p[1] == 0x81 && p[2] >= 0xa6 && p[2] <= 0xa9);
	return p[0] < ' ' || p[0] == 0x7f || (p[0] == 0xc2 && p[1] < 0xa0);
}

size_t tv_printable_length(const char *text)
{
	const size_t len = tv_utf8_length(text);

	return len && !is_control((const u8 *)text) ? len : 0;
}

const char *tv_escape(char *buf, size_t size, const char *text)
{
	size_t used = 0;

	while (*text) {
		size_t len = tv_printable_length(text);
		const bool literal = len && *text != '\\';

		if (used + (literal ? len : 4) >= size)
			break;
		if (!literal)
			used += sprintf(buf + used, "\\x%02x", (u8)*text++);
		while (literal && len--)
			buf[used++] = *text++;
	}
	buf[used] = '\0';
	return buf;
}
