/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A unit test is a program that stops at its first failed check. */
#ifndef TESTS_UNIT_CHECK_H
#define TESTS_UNIT_CHECK_H

#include <stdio.h>
#include <stdlib.h>

#include <tracevet/types.h>

#define check_that(cond, fmt, ...)                                                            \
	do {                                                                                  \
		if (!(cond)) {                                                                \
			fprintf(stderr, "%s:%d: " fmt "\n", __FILE__, __LINE__, __VA_ARGS__); \
			exit(1);                                                              \
		}                                                                             \
	} while (0)

#define check(cond) check_that(cond, "failed: %s", #cond)

#define check_eq(got, want)                                                           \
	do {                                                                          \
		const u64 got_ = (got), want_ = (want);                               \
                                                                                      \
		check_that(got_ == want_, "%s is %llu, not %llu", #got, got_, want_); \
	} while (0)

#define check_str(got, want)                                                           \
	do {                                                                           \
		const char *got_ = (got), *want_ = (want);                             \
                                                                                       \
		check_that(got_ && !strcmp(got_, want_), "%s is '%s', not '%s'", #got, \
			   got_ ? got_ : "(null)", want_);                             \
	} while (0)

/* splitmix64: the same numbers from the same seed, on every machine. */
static inline u64 random_next(u64 *seed)
{
	u64 z = *seed += 0x9e3779b97f4a7c15;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
	z = (z ^ z >> 27) * 0x94d049bb133111eb;
	return z ^ z >> 31;
}

static inline u64 random_below(u64 *seed, u64 limit)
{
	return random_next(seed) % limit;
}

#endif
