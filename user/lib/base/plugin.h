/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Code that needs libbpf lives in shared objects that are loaded on demand: linking libbpf, libelf
 * and zlib would cost `tracevet cpu` a third of its run time.
 */
#ifndef TV_BASE_PLUGIN_H
#define TV_BASE_PLUGIN_H

#include <limits.h>

#include "lib/base/error.h"

/* Where @file is. The programs link beside.c for this, and libtracevet its own api/plugins.c. */
int tv_plugin_path(char path[static PATH_MAX], const char *file, struct tv_error *err);

/* Loads @file for good and returns its @symbol, or NULL. */
const void *tv_plugin_load(const char *file, const char *symbol, struct tv_error *err);

/* Marks that symbol; all others are hidden. */
#define TV_EXPORT __attribute__((visibility("default")))

#endif
