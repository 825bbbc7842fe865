/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The one text format of debugfs files and snapshots; docs/formats.md has the whole of it.
 *
 *	tracevet=errors format=1 epoch=...	the header: which file, and its version
 *	domain=perf name=throttle count=3	a record a line
 *	end=errors records=1			the trailer, so that a copy cut short is noticed
 *
 * A value that is not a plain word is quoted, with \xHH for anything but printable ASCII.
 */
#ifndef TRACEVET_RECORD_H
#define TRACEVET_RECORD_H

#include <tracevet/number.h>

#define TV_FORMAT_VERSION 1
#define TV_DEBUGFS_DIR "/sys/kernel/debug/tracevet"

/* Both take the file's name first. A header's line may go on with more keys. */
#define TV_HEADER_FMT "tracevet=%s format=%d"
#define TV_TRAILER_FMT "end=%s records=%u\n"

/* Room for the quoted form of a string of @len bytes. */
#define TV_QUOTED_SIZE(len) (4 * (len) + 3)

static inline bool tv_byte_is_literal(u8 c)
{
	return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

/* Writes @text as a value to @buf, which holds TV_QUOTED_SIZE() of it, and returns @buf. */
static inline const char *tv_quote(char *buf, const char *text)
{
	static const char hex[] = "0123456789abcdef";
	bool quoted = !*text;
	char *out = buf;
	const u8 *p;

	for (p = (const u8 *)text; *p; p++)
		quoted |= !tv_byte_is_literal(*p) || *p == ' ' || *p == '=';

	if (quoted)
		*out++ = '"';
	for (p = (const u8 *)text; *p; p++) {
		if (tv_byte_is_literal(*p)) {
			*out++ = (char)*p;
			continue;
		}
		*out++ = '\\';
		*out++ = 'x';
		*out++ = hex[*p >> 4];
		*out++ = hex[*p & 15];
	}
	if (quoted)
		*out++ = '"';
	*out = '\0';
	return buf;
}

/* Unquotes in place the value that starts at @p. Returns its end, or NULL if it is malformed. */
static inline char *tv_unquote(char *p)
{
	char *out = p;

	for (p++; *p != '"'; p++) {
		if (!*p)
			return NULL;
		if (*p != '\\') {
			*out++ = *p;
			continue;
		}
		if ((p[1] | 0x20) != 'x' || tv_hex_digit(p[2]) > 15 || tv_hex_digit(p[3]) > 15)
			return NULL;
		*out = (char)(tv_hex_digit(p[2]) << 4 | tv_hex_digit(p[3]));
		if (!*out++)
			return NULL;
		p += 3;
	}
	*out = '\0';
	return p + 1;
}

#endif
