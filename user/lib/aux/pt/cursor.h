/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The scalar decoder's walk over one piece of a stream; the vector scanner falls back on it. */
#ifndef TV_PT_CURSOR_H
#define TV_PT_CURSOR_H

#include "lib/aux/pt/stream.h"

struct tv_pt_cursor {
	struct tv_pt_stream *stream;
	const u8 *bytes;
	size_t size, pos;
	u64 base; /* the stream offset of bytes[0] */
	bool last; /* nothing follows these bytes */
};

/* Passes one packet or error, or moves to the next PSB. Returns false if that takes more bytes. */
bool tv_pt_step(struct tv_pt_cursor *cur);

/* Whether a packet starts at the cursor, and means what it would without any context. */
static inline bool tv_pt_is_plain(const struct tv_pt_state *state)
{
	return state->sync == TV_PT_IN_SYNC && !state->bip_size && !state->in_psb;
}

#endif
