// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <sys/param.h>

#include "lib/aux/pt/simd/psb.h"

/* No CPU's state is longer, and the walk must end soon in an endless run of PADs. */
#define MAX_STATE_SIZE 256

/* No masked byte can equal these. */
void tv_pt_psb_shapes_init(struct tv_pt_psb_shapes *shapes)
{
	shapes->newer = shapes->older = (struct tv_pt_psb_shape){ .bytes = { ~0ULL } };
}

/* How many of a packet's first bytes give its type and size. */
static unsigned int opcode_size(const struct tv_pt_packet *packet)
{
	if (tv_pt_opcodes[packet->bytes[0]].size || packet->type == TV_PT(MODE))
		return 1;
	return packet->type == TV_PT(CYC) || packet->type == TV_PT(MNT) ? packet->size : 2;
}

static void keep_shape(struct tv_pt_psb_shapes *shapes, const u8 *state, const u8 *mask)
{
	struct tv_pt_psb_shape *shape = &shapes->newer;

	shapes->older = *shape;
	memcpy(shape->mask, mask, TV_PT_SHAPE_SIZE);
	memcpy(shape->bytes, state, TV_PT_SHAPE_SIZE);
	for (size_t i = 0; i < ARRAY_SIZE(shape->mask); i++)
		shape->bytes[i] &= shape->mask[i];
}

bool tv_pt_psb_learn(struct tv_pt_psb_shapes *shapes, const u8 *state, const u8 *end)
{
	const size_t size = MIN(end - state, MAX_STATE_SIZE);
	u8 mask[MAX_STATE_SIZE] = {};
	struct tv_pt_packet packet;
	size_t at = 0;

	do {
		/* Of a bad payload, the packet's type and size are known all the same. */
		packet.size = 0;
		tv_pt_decode(&packet, state + at, size - at, &(u8){ 0 });
		if (!packet.size)
			return false;
		for (unsigned int i = opcode_size(&packet); i; i--)
			mask[at + i - 1] = 0xff;
		at += packet.size;
	} while (tv_pt_tells_state(packet.type));
	if (packet.type != TV_PT(PSBEND))
		return false;
	if (at <= TV_PT_SHAPE_SIZE && size >= TV_PT_SHAPE_SIZE)
		keep_shape(shapes, state, mask);
	return true;
}
