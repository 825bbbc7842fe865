/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Keeps users' bytes (file and program names, brand strings) from acting as anything but text. */
#ifndef TV_BASE_ESCAPE_H
#define TV_BASE_ESCAPE_H

#include <tracevet/types.h>

/* The length of the valid UTF-8 character at @text, or 0. */
size_t tv_utf8_length(const char *text);
/* The same, but 0 too for a character that a terminal would act on. */
size_t tv_printable_length(const char *text);

/*
 * Copies as much of @text as fits, with \xHH for control characters, backslashes and bytes that are
 * not UTF-8, so that different texts stay different. Returns @buf.
 */
const char *tv_escape(char *buf, size_t size, const char *text);

/* The same in a buffer that lasts to the end of the enclosing block. */
#define tv_escaped(text) tv_escape((char[4096]){ 0 }, 4096, text)

#endif
