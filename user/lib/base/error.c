// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <stdio.h>

#include "lib/base/error.h"

void tv_error_vset(struct tv_error *err, const char *fmt, va_list args)
{
	struct tv_error next; /* an argument may be the old text */

	next.number = strstr(fmt, "%m") ? errno : 0;
	vsnprintf(next.text, sizeof(next.text), fmt, args);
	*err = next;
}

void tv_error_set(struct tv_error *err, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	tv_error_vset(err, fmt, args);
	va_end(args);
}

void tv_error_add(struct tv_error *err, const struct tv_error *reason)
{
	tv_error_set(err, "%s%s%s", err->text, *err->text ? "; " : "", reason->text);
}
