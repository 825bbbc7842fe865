/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What lanes.c, which has the picture, shares with classify.c, which is built once per vector width. */
#ifndef TV_PT_CLASSIFY_H
#define TV_PT_CLASSIFY_H

#include <tracevet/types.h>

#define TV_MAX_LANES 64
#define TV_TILE_ROWS 16 /* rows come in multiples of this */
#define TV_WARM_ROWS 32
/* Far from a power of two, so that the lanes' bytes spread over the cache's sets. */
#define TV_MAX_ROWS (61 * TV_TILE_ROWS)

/* A code is (size - 1) << 4 | class. Code 0 marks a byte at which no packet starts. */
#define TV_CODE_SIZE_SHIFT 4
#define TV_CODE_CLASS_MASK 0x0f
#define TV_NR_CLASSES 16
#define TV_CLASS_CHECK 15 /* left to the scalar decoder; the size is a guess */

/* The bytes and bits by which the classifier chooses a table. */
enum {
	TV_OP_PAD = 0x00,
	TV_OP_EXTENDED = 0x02, /* the next byte is the opcode */
	TV_OP_MODE = 0x99,

	/* Of an extended opcode: the common ones end in 2 or 3, which differ in bit 0 alone. */
	TV_EXT_FAMILY_MASK = 0x0e,
	TV_EXT_FAMILY = 0x02,

	TV_BIT_ODD = 0, /* TNT8's first byte is even; in a CYC's later bytes, another one follows */
	TV_BIT_CYC = 1, /* of an odd first byte */
	TV_BIT_CYC_GOES_ON = 2,
	/* Any other odd byte ends in 1, 5, 9 or d. */
	TV_BIT_5_OR_D = 2,
	TV_BIT_9_OR_D = 3,
};

/* The code of the packet that would start at a byte. Each array is indexed by a high nibble. */
struct tv_pt_codes {
	u8 x1[16], x9[16], xd[16]; /* by that byte's, for each of these low nibbles */
	u8 mode[16]; /* by the next byte's */
	u8 ext_x2[16], ext_x3[16]; /* likewise, after TV_OP_EXTENDED */
	u8 x5, ext_other, pad, tnt;
	u8 cyc[4]; /* by size; the last stands for 4 bytes or more */
};

struct tv_pt_chunk {
	const u8 *bytes; /* readable from TV_WARM_ROWS before to TV_TILE_ROWS after the chunk */
	unsigned int nr_rows;
	bool expect_cyc; /* if not, any CYC is of TV_CLASS_CHECK, which saves a tenth of the time */
	bool is_copy; /* see tv_pt_lanes_expect_copy() */

	/* Per lane, 16 times the bytes of a packet that reach into it, and out of it. */
	u8 entry[TV_MAX_LANES], exit[TV_MAX_LANES];
	/* The rows that have codes of TV_CLASS_CHECK, and the lanes that have them there. */
	unsigned int nr_marks;
	u16 mark_rows[TV_MAX_ROWS];
	u64 mark_lanes[TV_MAX_ROWS];
	/* The codes, row after row, from the first of the warm-up. */
	u8 cells[(TV_WARM_ROWS + TV_MAX_ROWS + TV_TILE_ROWS) * TV_MAX_LANES]
		__attribute__((aligned(TV_MAX_LANES)));
};

struct tv_pt_classifier {
	unsigned int nr_lanes;
	/* Fills in the chunk from its bytes. */
	void (*mark)(struct tv_pt_chunk *chunk, const struct tv_pt_codes *codes);
	/* Counts the cells of each class but 0 and TV_CLASS_CHECK. */
	void (*count)(const struct tv_pt_chunk *chunk, u32 counts[TV_NR_CLASSES]);
};

extern const struct tv_pt_classifier tv_pt_classifier_portable, tv_pt_classifier_avx2,
	tv_pt_classifier_avx512;

#endif
