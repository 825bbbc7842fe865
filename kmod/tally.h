/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Counters that come into being when first used. Adding is per CPU, lock-free and safe in NMI. */
#ifndef TV_TALLY_H
#define TV_TALLY_H

#include <linux/atomic.h>
#include <linux/types.h>

#include <tracevet/book.h>

/* What is counted. The label is an id from names.h. */
struct tv_key {
	u8 domain, kind;
	u16 code, pmu;
};

struct tv_tally {
	unsigned int bits;
	struct tv_cell *cells;
	atomic64_t __percpu *counts;
};

struct tv_row {
	struct tv_key key;
	struct tv_sum sum;
};

int tv_tally_init(struct tv_tally *tally, unsigned int bits);
/* Does not sleep. */
void tv_tally_destroy(struct tv_tally *tally);

/* Returns the number of @key's cell, or -1 if it is new and the tally is full. */
int tv_tally_cell(struct tv_tally *tally, struct tv_key key);
struct tv_key tv_tally_key(const struct tv_tally *tally, unsigned int cell);

void tv_tally_add(struct tv_tally *tally, struct tv_key key, u64 n, struct tv_buffers buffers);

/* Returns a row for each cell, in key order, to be freed with kvfree(); or NULL. May sleep. */
struct tv_row *tv_tally_read(const struct tv_tally *tally, unsigned int *nr_rows);

#endif
