/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Counts what libipt's decoders return. All three run under the loader's lock. */
#ifndef TV_AUDIT_IPT_H
#define TV_AUDIT_IPT_H

#include <link.h>

#include "lib/job/audit.h"

/* Returns true if @map is a libipt, and its callers will now go through the wrappers. */
bool ipt_wrap(const struct link_map *map);
void ipt_forget(const struct link_map *map);

/* From now on, counts go to @shared, which has an entry for each call. */
void ipt_count_into(struct tv_ipt_counts *shared);

#endif
