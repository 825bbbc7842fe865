/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Small files of /proc and /sys, any of which may be absent or forbidden. */
#ifndef TV_BASE_SYSFS_H
#define TV_BASE_SYSFS_H

#include <tracevet/types.h>

/*
 * Reads the start of a file as a string, with newlines for its NULs and none at its end. Returns
 * whether it could; if not, @buf is empty.
 */
bool tv_sysfs_read(char *buf, size_t size, const char *path_fmt, ...) __printf(3, 4);

s64 tv_sysfs_number(const char *path, s64 otherwise);

/* Whether any path matches the glob @pattern. */
bool tv_sysfs_exists(const char *pattern);

/* Whether any file that matches @pattern has @part in one of its lines. */
bool tv_sysfs_contains(const char *pattern, const char *part);

#endif
