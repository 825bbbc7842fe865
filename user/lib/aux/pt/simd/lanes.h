/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The vector scanner. It gives exactly what the scalar decoder would. */
#ifndef TV_PT_LANES_H
#define TV_PT_LANES_H

#include "lib/aux/isa.h"
#include "lib/aux/pt/cursor.h"

struct tv_pt_classifier;

/* Returns NULL for TV_ISA_SCALAR, and for what this CPU cannot run. */
const struct tv_pt_classifier *tv_pt_classifier(enum tv_isa isa);

/* One thread's working memory, for free(). Returns NULL without a @classifier or memory. */
struct tv_pt_lanes *tv_pt_lanes_new(const struct tv_pt_classifier *classifier);

/*
 * Whether the next bytes are in a buffer that was just filled. Nothing is prefetched after those: the
 * pages beyond it may be absent, and each prefetch would then walk the page tables. @lanes may be NULL.
 */
void tv_pt_lanes_expect_copy(struct tv_pt_lanes *lanes, bool is_copy);

/*
 * Passes the next chunk, or returns false if too few bytes are left. The cursor's state is plain,
 * and at least TV_WARM_ROWS bytes lie behind it.
 */
bool tv_pt_lanes_pass(struct tv_pt_lanes *lanes, struct tv_pt_cursor *cur);

#endif
