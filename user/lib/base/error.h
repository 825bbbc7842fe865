/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The library never prints: a function that fails returns -1 and says why in a struct tv_error. */
#ifndef TV_BASE_ERROR_H
#define TV_BASE_ERROR_H

#include <tracevet/types.h>

struct tv_error {
	char text[1024];
};

void tv_error_set(struct tv_error *err, const char *fmt, ...) __printf(2, 3);

/* A macro, so that the compiler and the analyser see the -1. "%m" is strerror(errno). */
#define tv_fail(err, ...) (tv_error_set(err, __VA_ARGS__), -1)

#endif
