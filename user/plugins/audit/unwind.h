/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Lets the program's exceptions pass through the shim's wrappers. */
#ifndef TV_AUDIT_UNWIND_H
#define TV_AUDIT_UNWIND_H

#include <link.h>

/* @libgcc is the program's, and must be relocated. Only the first call does anything. */
void unwind_introduce(const struct link_map *libgcc);

#endif
