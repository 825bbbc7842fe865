// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <sys/param.h>

#include "lib/aux/pt/simd/classify.h"
#include "lib/aux/pt/simd/lanes.h"
#include "lib/base/zeros.h"

/* A damaged packet may have swallowed all but the last byte of the PSB after it. */
#define LOOK_BACK (TV_PT_PSB_SIZE - 1)

/* Enough new bytes to finish what the tail leaves pending, look back, and warm a lane up. */
#define SEAM_SIZE (TV_PT_MAX_SIZE + LOOK_BACK + TV_WARM_ROWS)

static void report_at(struct tv_pt_stream *stream, enum tv_pt_status status, u64 offset)
{
	const struct tv_pt_finding finding = { status, offset, stream->state.tsc };

	if (stream->listener.finding)
		stream->listener.finding(stream, &finding);
}

static void report(struct tv_pt_cursor *cur, enum tv_pt_status status)
{
	report_at(cur->stream, status, cur->base + cur->pos);
}

static void count_unsynced(struct tv_pt_stream *stream, u64 up_to)
{
	const struct tv_pt_state *state = &stream->state;

	if (state->sync == TV_PT_STARTING)
		stream->counts.bytes_before_psb += up_to - state->lost_at;
	else if (up_to > state->lost_at)
		stream->counts.bytes_skipped += up_to - state->lost_at;
}

/* A payload can end in 02 82, so of a longer run of that pair the PSB is the last 16 bytes. */
static bool find_psb(struct tv_pt_cursor *cur)
{
	const u8 *const end = cur->bytes + cur->size;
	const u8 *psb =
		memmem(cur->bytes + cur->pos, cur->size - cur->pos, tv_pt_psb, TV_PT_PSB_SIZE);

	if (!psb) {
		if (cur->size - cur->pos > LOOK_BACK)
			cur->pos = cur->size - LOOK_BACK;
		return false;
	}
	while (end - psb >= TV_PT_PSB_SIZE + 2 && !memcmp(psb + TV_PT_PSB_SIZE, tv_pt_psb, 2))
		psb += 2;
	cur->pos = psb - cur->bytes;
	if (end - psb < TV_PT_PSB_SIZE + 2 && !cur->last)
		return false;
	count_unsynced(cur->stream, cur->base + cur->pos);
	cur->stream->state.sync = TV_PT_IN_SYNC;
	return true;
}

static void lose_sync(struct tv_pt_cursor *cur, enum tv_pt_status status)
{
	struct tv_pt_stream *stream = cur->stream;

	if (status == TV_PT_BAD_OPC)
		stream->counts.bad_opc++;
	else
		stream->counts.bad_packet++;
	report(cur, status);
	stream->state.sync = TV_PT_RECOVERING;
	stream->state.bip_size = 0;
	stream->state.in_psb = false;
	stream->state.lost_at = cur->base + cur->pos;
	cur->pos -= MIN(cur->pos, LOOK_BACK);
}

static void follow_psb(struct tv_pt_cursor *cur, enum tv_pt_type type)
{
	struct tv_pt_state *state = &cur->stream->state;

	if (tv_pt_tells_state(type))
		return;
	if (state->in_psb && type != TV_PT(PSBEND) && type != TV_PT(OVF))
		report(cur, TV_PT_NO_PSBEND);
	state->in_psb = type == TV_PT(PSB);
}

bool tv_pt_step(struct tv_pt_cursor *cur)
{
	struct tv_pt_stream *stream = cur->stream;
	struct tv_pt_packet packet;
	enum tv_pt_status status;

	if (stream->state.sync != TV_PT_IN_SYNC)
		return find_psb(cur);
	status = tv_pt_decode(&packet, cur->bytes + cur->pos, cur->size - cur->pos,
			      &stream->state.bip_size);
	if (status == TV_PT_EOS)
		return false;
	if (status) {
		lose_sync(cur, status);
		return true;
	}

	stream->counts.packets[packet.type]++;
	follow_psb(cur, packet.type);
	if (packet.type == TV_PT(TSC))
		stream->state.tsc = tv_pt_payload(&packet, 1, 7);
	else if (packet.type == TV_PT(OVF))
		report(cur, TV_PT_OK);
	if (stream->listener.packet)
		stream->listener.packet(stream, &packet, cur->base + cur->pos);
	cur->pos += packet.size;
	return true;
}

/* Passes the packets that their first byte settles, with no branch on which they are. */
static void pass_simple_packets(struct tv_pt_cursor *cur)
{
	u64 *const counts = cur->stream->counts.packets;
	const u8 *const bytes = cur->bytes;
	const size_t size = cur->size;
	size_t pos = cur->pos;

	while (pos + TV_PT_MAX_SIZE <= size) {
		const struct tv_pt_opcode *op = &tv_pt_opcodes[bytes[pos]];

		if (!op->size || op->type == TV_PT(TSC))
			break;
		counts[op->type]++;
		pos += op->size;
	}
	cur->pos = pos;
}

static void walk(struct tv_pt_cursor *cur, struct tv_pt_lanes *lanes)
{
	const struct tv_pt_stream *stream = cur->stream;

	for (;;) {
		if (!stream->listener.packet && tv_pt_is_plain(&stream->state)) {
			if (lanes && tv_pt_lanes_pass(lanes, cur))
				continue;
			pass_simple_packets(cur);
		}
		if (!tv_pt_step(cur))
			return;
	}
}

static void keep_tail(const struct tv_pt_cursor *cur)
{
	struct tv_pt_state *state = &cur->stream->state;

	state->nr_tail = MIN(cur->size, sizeof(state->tail));
	state->nr_pending = cur->size - cur->pos;
	memcpy(state->tail, cur->bytes + cur->size - state->nr_tail, state->nr_tail);
}

/* Walks over the old tail joined to @size new bytes. */
static void walk_seam(struct tv_pt_stream *stream, const u8 *bytes, size_t size, bool last)
{
	struct tv_pt_state *state = &stream->state;
	u8 seam[sizeof(state->tail) + SEAM_SIZE];
	struct tv_pt_cursor cur = {
		.stream = stream,
		.bytes = seam,
		.size = state->nr_tail + size,
		.pos = state->nr_tail - state->nr_pending,
		.base = state->offset - state->nr_tail,
		.last = last,
	};

	memcpy(mempcpy(seam, state->tail, state->nr_tail), bytes, size);
	walk(&cur, NULL);
	keep_tail(&cur);
}

void tv_pt_stream_init(struct tv_pt_stream *stream)
{
	*stream = (struct tv_pt_stream){ .state.tsc = TV_PT_NO_TSC };
}

static void feed_packets(struct tv_pt_stream *stream, const u8 *bytes, size_t size,
			 struct tv_pt_lanes *lanes)
{
	struct tv_pt_state *state = &stream->state;

	walk_seam(stream, bytes, MIN(size, SEAM_SIZE), false);
	if (size > SEAM_SIZE) {
		struct tv_pt_cursor cur = {
			.stream = stream,
			.bytes = bytes,
			.size = size,
			.pos = SEAM_SIZE - state->nr_pending,
			.base = state->offset,
		};

		walk(&cur, lanes);
		keep_tail(&cur);
	}
	state->offset += size;
	stream->counts.bytes += size;
}

void tv_pt_stream_feed(struct tv_pt_stream *stream, const u8 *bytes, size_t size,
		       struct tv_pt_lanes *lanes)
{
	struct tv_pt_state *state = &stream->state;

	for (;;) {
		const size_t part = tv_find_hole(bytes, size, TV_PT_HOLE_SIZE, &state->nr_zeros);

		feed_packets(stream, bytes, part, lanes);
		if (part == size)
			return;
		if (state->sync != TV_PT_RECOVERING)
			report_at(stream, TV_PT_ZERO_RUN, state->offset - state->nr_zeros);
		state->nr_zeros = 0;
		bytes += part;
		size -= part;
	}
}

void tv_pt_stream_forget_psb(struct tv_pt_stream *stream)
{
	stream->state.in_psb = false;
}

void tv_pt_stream_cut(struct tv_pt_stream *stream)
{
	struct tv_pt_state *state = &stream->state;

	tv_pt_stream_forget_psb(stream);
	if (state->sync == TV_PT_IN_SYNC) {
		stream->counts.bytes_cut += state->nr_pending;
		state->nr_pending = 0;
	}
}

void tv_pt_stream_break(struct tv_pt_stream *stream, u64 next_offset)
{
	walk_seam(stream, tv_pt_psb, 0, true);
	tv_pt_stream_cut(stream);
	if (stream->state.sync != TV_PT_IN_SYNC)
		count_unsynced(stream, stream->state.offset);
	stream->state = (struct tv_pt_state){
		.offset = next_offset,
		.lost_at = next_offset,
		.tsc = TV_PT_NO_TSC,
	};
}

void tv_pt_count(struct tv_pt_counts *counts, const u8 *bytes, size_t size)
{
	struct tv_pt_stream stream;

	tv_pt_stream_init(&stream);
	tv_pt_stream_feed(&stream, bytes, size, NULL);
	tv_pt_stream_break(&stream, 0);
	*counts = stream.counts;
}

void tv_pt_counts_add(struct tv_pt_counts *sum, const struct tv_pt_counts *counts)
{
	for (unsigned int type = 0; type < TV_PT_NR_TYPES; type++)
		sum->packets[type] += counts->packets[type];
	sum->bad_opc += counts->bad_opc;
	sum->bad_packet += counts->bad_packet;
	sum->bytes += counts->bytes;
	sum->bytes_before_psb += counts->bytes_before_psb;
	sum->bytes_skipped += counts->bytes_skipped;
	sum->bytes_cut += counts->bytes_cut;
}
