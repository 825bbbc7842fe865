/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The vector scanner. It gives exactly what the scalar decoder would. */
#ifndef TV_PT_LANES_H
#define TV_PT_LANES_H

#include "lib/pt/cursor.h"

struct tv_pt_kernel;

/* From the slowest to the fastest. */
enum tv_pt_isa {
	TV_PT_SCALAR,
	TV_PT_PORTABLE,
	TV_PT_AVX2,
	TV_PT_AVX512,
	TV_PT_NR_ISAS
};

const char *tv_pt_isa_name(enum tv_pt_isa isa);
enum tv_pt_isa tv_pt_best_isa(void);

/* Returns NULL for TV_PT_SCALAR, and for what this CPU cannot run. */
const struct tv_pt_kernel *tv_pt_kernel(enum tv_pt_isa isa);

/* One thread's working memory, for free(). Returns NULL without a @kernel or memory. */
struct tv_pt_lanes *tv_pt_lanes_new(const struct tv_pt_kernel *kernel);

/*
 * Passes the next chunk, or returns false if too few bytes are left. The cursor's state is plain,
 * and at least TV_WARM_ROWS bytes lie behind it.
 */
bool tv_pt_lanes_pass(struct tv_pt_lanes *lanes, struct tv_pt_cursor *cur);

#endif
