/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Adds to the string in a buffer of @size bytes, and cuts off what does not fit. */
#ifndef TV_BASE_APPEND_H
#define TV_BASE_APPEND_H

#include <stdarg.h>

#include <tracevet/types.h>

void tv_append(char *text, size_t size, const char *fmt, ...) __printf(3, 4);
void tv_vappend(char *text, size_t size, const char *fmt, va_list args) __printf(3, 0);

#endif
