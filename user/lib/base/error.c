// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdarg.h>
#include <stdio.h>

#include "lib/base/error.h"

void tv_error_set(struct tv_error *err, const char *fmt, ...)
{
	struct tv_error next; /* an argument may be the old text */
	va_list args;

	va_start(args, fmt);
	vsnprintf(next.text, sizeof(next.text), fmt, args);
	va_end(args);
	*err = next;
}
