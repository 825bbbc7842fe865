/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A program or library that the loader has mapped but not yet relocated. */
#ifndef TV_AUDIT_OBJECT_H
#define TV_AUDIT_OBJECT_H

#include <link.h>

#include <tracevet/types.h>

/* Returns "" where there is none. */
const char *object_soname(const struct link_map *map);

/* The first segment of @type that, unless it is NULL, holds @address; or NULL. */
const Elf64_Phdr *object_segment(const struct link_map *map, u32 type, const void *address);

/* The address of the function @name, or NULL. */
void *object_function(const struct link_map *map, const char *name);

/* Makes every later look-up of the function @name, which @map has, give @target. */
bool object_redirect(const struct link_map *map, const char *name, const void *target);

#endif
