// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The vector half of lanes.c. It gives every byte the code of the packet that would start there,
 * and then keeps the codes at which one does. Here is one lane, with a TNT8, a TIP that has two
 * bytes of address, a MODE and a PAD. Their classes are 2, 3, 7 and 1:
 *
 *	byte			06   2d   04   00   99   01   00
 *	codes_at()		02   23   02   01   17   05   01	what would start here
 *	bytes left before	0    0    2    1    0    1    0
 *	advance()		02   23   00   00   17   00   01	what does
 *
 * The TIP's address looks like a TNT8 and a PAD, and MODE's payload like a TIP.PGD, but each time
 * the lane is still inside a packet. The bytes left are kept in the high nibble, as a code has them.
 *
 * rules.mk builds this file once for each layer, which defines LANES, a vec of that many bytes on
 * which C's operators work, and these. A vec is a row of 16-byte groups.
 *
 *	vec_table(bytes)	16 bytes, repeated in each group
 *	vec_gather(bytes, gap)	16 bytes in each group, from places @gap apart
 *	vec_lookup(table, i)	table[i] in each byte; i is below 16
 *	vec_zip_low(a, b)	the first halves of each group, interleaved; vec_zip_high() likewise
 *	vec_select(m, a, b)	@a where bit 7 of @m is set, else @b
 *	vec_sub_floor(a, b)	a - b, but not below 0
 *	vec_bits(m)		a bit for each byte of @m, which is all ones or 0
 */
#include "lib/aux/pt/simd/classify.h"
#include "lib/base/cache.h"

#ifndef __CHECKER__ /* sparse knows no vector types */

#ifndef LAYER
#define LAYER "lib/aux/pt/simd/vec_portable.h"
#define CLASSIFIER tv_pt_classifier_portable
#endif
#include LAYER

#define GROUP 16
#define NR_PAIRS 7 /* of counted classes */
#define NIBBLE_MAX 15
#define ONE_BYTE (1 << TV_CODE_SIZE_SHIFT) /* of a size */
#define SIZE_MASK (0xff & ~TV_CODE_CLASS_MASK)

/* With sanitizers, clang takes minutes over the unrolled loops. */
#ifdef KEEP_LOOPS
enum {
	UNROLL = 1
};
#else
enum {
	UNROLL = 16
};
#endif

#define hot static inline __attribute__((always_inline))

typedef u16 wide __attribute__((vector_size(LANES)));

struct tables {
	vec x1, x5, x9, xd, mode, ext_x2, ext_x3, ext_other, pad, tnt, cyc[4];
};

/* A byte of each lane, with what is needed of it more than once. */
struct row {
	vec bytes, high, odd;
};

hot vec splat(u8 value)
{
	return (vec){} + value;
}

/* For vec_select(). There is no byte shift, and the stray low bits do no harm. */
hot vec bit(vec bytes, unsigned int nr)
{
	return (vec)((wide)bytes << (7 - nr));
}

hot vec equals(vec bytes, u8 value)
{
	return (vec)(bytes == value);
}

/* Turns 16 bytes of each lane into 16 rows: four perfect shuffles transpose a 16 x 16 matrix. */
hot void transpose(vec *rows, const u8 *bytes, size_t lane_size)
{
	vec v[GROUP], zipped[GROUP];

#pragma GCC unroll UNROLL
	for (int i = 0; i < GROUP; i++)
		v[i] = vec_gather(bytes + i * lane_size, GROUP * lane_size);
#pragma GCC unroll UNROLL
	for (int round = 0; round < 4; round++) {
#pragma GCC unroll UNROLL
		for (int i = 0; i < GROUP / 2; i++) {
			zipped[2 * i] = vec_zip_low(v[i], v[i + GROUP / 2]);
			zipped[2 * i + 1] = vec_zip_high(v[i], v[i + GROUP / 2]);
		}
#pragma GCC unroll UNROLL
		for (int i = 0; i < GROUP; i++)
			v[i] = zipped[i];
	}
#pragma GCC unroll UNROLL
	for (int i = 0; i < GROUP; i++)
		rows[i] = v[i];
}

hot struct row take_row(vec bytes)
{
	return (struct row){ bytes, bytes >> 4, bit(bytes, TV_BIT_ODD) };
}

/* The code of the packet that would start with bytes @a, @b and @c. */
hot vec codes_at(const struct tables *t, struct row a, struct row b, struct row c, bool with_cyc)
{
	vec even, odd, ext, cyc, x1_or_x5, x9_or_xd;

	ext = vec_select(b.odd, vec_lookup(t->ext_x3, b.high), vec_lookup(t->ext_x2, b.high));
	ext = vec_select(equals(b.bytes & TV_EXT_FAMILY_MASK, TV_EXT_FAMILY), ext, t->ext_other);
	even = vec_select(equals(a.bytes, TV_OP_PAD), t->pad, t->tnt);
	even = vec_select(equals(a.bytes, TV_OP_EXTENDED), ext, even);

	cyc = vec_select(c.odd, t->cyc[3], t->cyc[2]);
	cyc = vec_select(b.odd, cyc, t->cyc[1]);
	cyc = vec_select(bit(a.bytes, TV_BIT_CYC_GOES_ON), cyc, t->cyc[0]);

	x1_or_x5 = vec_select(bit(a.bytes, TV_BIT_5_OR_D), t->x5, vec_lookup(t->x1, a.high));
	x9_or_xd = vec_select(bit(a.bytes, TV_BIT_5_OR_D), vec_lookup(t->xd, a.high),
			      vec_lookup(t->x9, a.high));
	odd = vec_select(bit(a.bytes, TV_BIT_9_OR_D), x9_or_xd, x1_or_x5);
	odd = vec_select(equals(a.bytes, TV_OP_MODE), vec_lookup(t->mode, b.high), odd);
	odd = vec_select(bit(a.bytes, TV_BIT_CYC), with_cyc ? cyc : splat(TV_CLASS_CHECK), odd);
	return vec_select(a.odd, odd, even);
}

/* Moves each lane on by a byte. Returns @code where a packet starts, and 0 elsewhere. */
hot vec advance(vec *left, vec code)
{
	code &= equals(*left, 0);
	*left = vec_sub_floor(*left, splat(ONE_BYTE)) | (code & SIZE_MASK);
	return code;
}

hot void load_tables(struct tables *t, const struct tv_pt_codes *codes)
{
	t->x1 = vec_table(codes->x1);
	t->x5 = splat(codes->x5);
	t->x9 = vec_table(codes->x9);
	t->xd = vec_table(codes->xd);
	t->mode = vec_table(codes->mode);
	t->ext_x2 = vec_table(codes->ext_x2);
	t->ext_x3 = vec_table(codes->ext_x3);
	t->ext_other = splat(codes->ext_other);
	t->pad = splat(codes->pad);
	t->tnt = splat(codes->tnt);
	for (size_t i = 0; i < ARRAY_SIZE(t->cyc); i++)
		t->cyc[i] = splat(codes->cyc[i]);
}

hot void mark_rows(struct tv_pt_chunk *chunk, const struct tv_pt_codes *codes, bool with_cyc)
{
	const int nr_rows = chunk->nr_rows;
	const u8 *const bytes = chunk->bytes;
	const u8 *next_chunk = bytes + (chunk->is_copy ? 0 : nr_rows * LANES);
	vec *const rows = (vec *)chunk->cells + TV_WARM_ROWS;
	unsigned int nr_marks = 0;
	struct tables t;
	vec left = {};

	load_tables(&t, codes);
	transpose(rows - TV_WARM_ROWS, bytes - TV_WARM_ROWS, nr_rows);
	for (int tile = -TV_WARM_ROWS; tile < nr_rows; tile += TV_TILE_ROWS) {
		struct row a, b;

		transpose(rows + tile + TV_TILE_ROWS, bytes + tile + TV_TILE_ROWS, nr_rows);
		a = take_row(rows[tile]);
		b = take_row(rows[tile + 1]);
		if (!tile) {
			memcpy(chunk->entry, &left, LANES);
			nr_marks = 0;
		}
#pragma GCC unroll UNROLL
		for (int i = 0; i < TV_TILE_ROWS; i++) {
			vec *const row = rows + tile + i;
			const struct row c = take_row(row[2]);
			u64 marked;

			/* The hardware cannot follow so many streams. */
			if (i % (TV_CACHE_LINE / LANES) == 0)
				__builtin_prefetch(next_chunk + (tile + i) * LANES, 0, 2);
			*row = advance(&left, codes_at(&t, a, b, c, with_cyc));
			a = b;
			b = c;
			marked = vec_bits(equals(*row & TV_CODE_CLASS_MASK, TV_CLASS_CHECK));
			chunk->mark_rows[nr_marks] = tile + i;
			chunk->mark_lanes[nr_marks] = marked;
			nr_marks += marked != 0;
		}
	}
	memcpy(chunk->exit, &left, LANES);
	chunk->nr_marks = nr_marks;
}

static void mark(struct tv_pt_chunk *chunk, const struct tv_pt_codes *codes)
{
	if (chunk->expect_cyc)
		mark_rows(chunk, codes, true);
	else
		mark_rows(chunk, codes, false);
}

/* Counts up to 15 rows: a look-up turns one class of a pair into 0x01, and the other into 0x10. */
hot void count_rows(vec totals[2 * NR_PAIRS], const vec *rows, unsigned int nr_rows)
{
	static const u8 pair_at[2 * GROUP] = { [GROUP] = 0x01, 0x10 };
	vec pairs[NR_PAIRS] = {};

	for (unsigned int row = 0; row < nr_rows; row++) {
		const vec classes = rows[row] & TV_CODE_CLASS_MASK;

#pragma GCC unroll UNROLL
		for (int i = 0; i < NR_PAIRS; i++)
			pairs[i] += vec_lookup(vec_table(pair_at + GROUP - 1 - 2 * i), classes);
	}
#pragma GCC unroll UNROLL
	for (int i = 0; i < NR_PAIRS; i++) {
		totals[2 * i] += pairs[i] & NIBBLE_MAX;
		totals[2 * i + 1] += pairs[i] >> 4;
	}
}

static void count(const struct tv_pt_chunk *chunk, u32 counts[TV_NR_CLASSES])
{
	const vec *rows = (const vec *)chunk->cells + TV_WARM_ROWS;
	wide sums[2 * NR_PAIRS] = {};

	for (unsigned int left = chunk->nr_rows; left;) {
		vec totals[2 * NR_PAIRS] = {};

		for (int i = 0; left && i < 255 / NIBBLE_MAX; i++) {
			const unsigned int nr_rows = left < NIBBLE_MAX ? left : NIBBLE_MAX;

			count_rows(totals, rows, nr_rows);
			rows += nr_rows;
			left -= nr_rows;
		}
		for (int i = 0; i < 2 * NR_PAIRS; i++)
			sums[i] += ((wide)totals[i] & 255) + ((wide)totals[i] >> 8);
	}
	for (int i = 0; i < 2 * NR_PAIRS; i++) {
		u32 sum = 0;

		for (int lane = 0; lane < LANES / 2; lane++)
			sum += sums[i][lane];
		counts[1 + i] = sum;
	}
}

const struct tv_pt_classifier CLASSIFIER = { LANES, mark, count };

#endif
