/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The library never prints: a function that fails returns -1 and says why in a struct tv_error. */
#ifndef TV_BASE_ERROR_H
#define TV_BASE_ERROR_H

#include <stdarg.h>

#include <tracevet/types.h>

struct tv_error {
	char text[1024];
	int number; /* errno, if the text tells of it with "%m"; else 0 */
};

void tv_error_set(struct tv_error *err, const char *fmt, ...) __printf(2, 3);
void tv_error_vset(struct tv_error *err, const char *fmt, va_list args) __printf(2, 0);

/* Adds one more @reason to those in @err, whose text may be empty. */
void tv_error_add(struct tv_error *err, const struct tv_error *reason);

/* A macro, so that the compiler and the analyser see the -1. "%m" is strerror(errno). */
#define tv_fail(err, ...) (tv_error_set(err, __VA_ARGS__), -1)

/* The same, for a cause that has an errno's @value and a better text than its own. */
#define tv_fail_as(err, value, ...) (tv_error_set(err, __VA_ARGS__), (err)->number = (value), -1)

#endif
