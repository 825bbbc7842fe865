/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Counters that come into being when first used. Adding is per CPU, lock-free and safe in NMI. */
#ifndef TV_TALLY_H
#define TV_TALLY_H

#include <linux/atomic.h>
#include <linux/types.h>

#include <tracevet/follow.h>

/* What is counted. The labels are ids from names.h. */
struct tv_key {
	u8 domain, kind;
	u16 code, pmu, program;
};

struct tv_tally {
	unsigned int bits;
	atomic_t used;
	struct tv_cell *cells;
	atomic64_t __percpu *counts;
};

struct tv_row {
	struct tv_key key;
	u64 count;
	time64_t last;
	struct tv_buffers buffers; /* of the event that raised it last */
};

int tv_tally_init(struct tv_tally *tally, unsigned int bits);
/* Does not sleep. */
void tv_tally_destroy(struct tv_tally *tally);

/* Fails if @key is new and only @reserve cells are free. */
bool tv_tally_add(struct tv_tally *tally, struct tv_key key, u64 n, struct tv_buffers buffers,
		  unsigned int reserve);

/*
 * Returns the totals in key order, to be freed with kvfree(), or NULL. Unless @by_program, rows
 * that differ only in their program are added up. May sleep.
 */
struct tv_row *tv_tally_read(const struct tv_tally *tally, bool by_program, unsigned int *nr_rows);

#endif
