/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The dynamic symbols of an object that the loader has mapped but not yet relocated. */
#ifndef TV_AUDIT_EXPORTS_H
#define TV_AUDIT_EXPORTS_H

#include <link.h>

#include <tracevet/types.h>

/* Returns "" where there is none. */
const char *exports_soname(const struct link_map *map);

/* The address of the function @name, or NULL. */
void *exports_find(const struct link_map *map, const char *name);

/* Makes every later look-up of the function @name, which @map has, give @target. */
bool exports_redirect(const struct link_map *map, const char *name, const void *target);

#endif
