/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Tells quickly that a PSB has its PSBEND, so that the vector scanner need not follow it.
 *
 * A CPU writes its state in a few shapes: the same packets at the same places, with other payloads.
 * So the scalar decoder walks the first of a shape, and notes which bytes gave types and sizes. A
 * later one that agrees in those bytes ends as that one did.
 *
 *	bytes	99 01  7d xx xx xx xx xx xx  02 03 xx xx  02 23
 *	mask	ff 00  ff 00 00 00 00 00 00  ff ff 00 00  ff ff
 *		MODE   FUP                   CBR          PSBEND
 */
#ifndef TV_PT_PSB_H
#define TV_PT_PSB_H

#include "lib/aux/pt/packet.h"

#define TV_PT_SHAPE_SIZE 64

struct tv_pt_psb_shape {
	u64 mask[TV_PT_SHAPE_SIZE / 8] __attribute__((aligned(16)));
	u64 bytes[TV_PT_SHAPE_SIZE / 8];
};

/* The last two that were met: a CPU tells less while tracing is off. */
struct tv_pt_psb_shapes {
	struct tv_pt_psb_shape newer, older;
};

void tv_pt_psb_shapes_init(struct tv_pt_psb_shapes *shapes);

/* The slow half of tv_pt_psb_ends(). */
bool tv_pt_psb_learn(struct tv_pt_psb_shapes *shapes, const u8 *state, const u8 *end);

static inline bool tv_pt_has_shape(const struct tv_pt_psb_shape *shape, const u8 *state)
{
	u64 differences = 0;

	for (size_t i = 0; i < ARRAY_SIZE(shape->mask); i++) {
		u64 word;

		memcpy(&word, state + 8 * i, sizeof(word));
		differences |= (word & shape->mask[i]) ^ shape->bytes[i];
	}
	return !differences;
}

/*
 * Whether only packets that tell state lie between @psb and a PSBEND before @end. Their payloads are
 * not checked. The answer does not depend on @shapes.
 */
static inline bool tv_pt_psb_ends(struct tv_pt_psb_shapes *shapes, const u8 *psb, const u8 *end)
{
	const u8 *const state = psb + TV_PT_PSB_SIZE;

	if (end - state >= TV_PT_SHAPE_SIZE &&
	    (tv_pt_has_shape(&shapes->newer, state) || tv_pt_has_shape(&shapes->older, state)))
		return true;
	return tv_pt_psb_learn(shapes, state, end);
}

#endif
