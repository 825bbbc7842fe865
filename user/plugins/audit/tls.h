/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Keeps auditing from breaking programs whose libraries have much thread-local storage. */
#ifndef TV_AUDIT_TLS_H
#define TV_AUDIT_TLS_H

#include <link.h>

/* For each library that the program starts with. It may start the process again, and not return. */
void tls_make_room(const struct link_map *map);

#endif
