/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Where marks fall along an axis whose ends are not known yet, in fixed memory. */
#ifndef TV_SCAN_TIMELINE_H
#define TV_SCAN_TIMELINE_H

#include <tracevet/types.h>

#define TV_TIMELINE_BUCKETS 256

/* All zeros is empty. Buckets double in width whenever the marks would not fit. */
struct tv_timeline {
	bool used;
	u8 shift;
	u64 low, high;
	u16 buckets[TV_TIMELINE_BUCKETS]; /* a ring, by place >> shift */
};

void tv_timeline_mark(struct tv_timeline *line, u64 place, u16 marks);

/* Divides @first to @last into @nr_cells, and adds the marks to each. */
void tv_timeline_render(const struct tv_timeline *line, u64 first, u64 last, u16 *cells,
			unsigned int nr_cells);

#endif
