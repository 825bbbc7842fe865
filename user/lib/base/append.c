// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>

#include "lib/base/append.h"

void tv_vappend(char *text, size_t size, const char *fmt, va_list args)
{
	const size_t used = strlen(text);

	vsnprintf(text + used, size - used, fmt, args);
}

void tv_append(char *text, size_t size, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	tv_vappend(text, size, fmt, args);
	va_end(args);
}
