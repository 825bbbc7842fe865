// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <sys/param.h>

#include "lib/aux/pt/buffer.h"

#define USUAL_PSB_PERIOD (16 << 10) /* perf's default */
/* The period is a rough one, and starts again when a traced thread moves to another CPU. */
#define MAX_LEAD_PERIODS 4
/* Before the first PSB of all, there can only be padding. */
#define MAX_LEAD_AT_START 64

static enum tv_cause_kind cause_of(enum tv_pt_status status)
{
	switch (status) {
	case TV_PT_BAD_OPC:
		return TV_CAUSE_BAD_OPC;
	case TV_PT_BAD_PACKET:
		return TV_CAUSE_BAD_PACKET;
	case TV_PT_NO_PSBEND:
		return TV_CAUSE_NO_PSBEND;
	case TV_PT_NO_PSB:
		return TV_CAUSE_NO_PSB;
	case TV_PT_ZERO_RUN:
		return TV_CAUSE_ZERO_RUN;
	default:
		return TV_CAUSE_OVERFLOW;
	}
}

static u64 time_of(const struct tv_tsc_clock *clock, u64 tsc)
{
	if (tsc == TV_PT_NO_TSC)
		return 0;
	return clock->zero + (u64)((unsigned __int128)tsc * clock->mult >> clock->shift);
}

static void report(const struct tv_pt_buffer *buffer, const struct tv_pt_finding *found)
{
	const struct tv_aux_setup *setup = &buffer->recording->setup;
	const struct tv_aux_finding finding = {
		.stream = buffer->id,
		.cause = cause_of(found->status),
		.offset = found->offset,
		.stamp = found->tsc == TV_PT_NO_TSC ? TV_NO_STAMP : found->tsc,
		.time = time_of(&buffer->recording->clock, found->tsc),
	};

	setup->found(buffer->owner, &finding);
	if (setup->listing && (found->status == TV_PT_BAD_OPC || found->status == TV_PT_BAD_PACKET))
		tv_listing_add_error(setup->listing, &buffer->id, finding.offset, finding.cause);
}

/* A copy of a whole ring starts with whatever has not been written yet. */
static bool is_ring_copy(const struct tv_pt_recording *recording)
{
	return recording->is_raw || recording->setup.is_snapshot;
}

void tv_pt_on_finding(struct tv_pt_stream *stream, const struct tv_pt_finding *finding)
{
	struct tv_pt_buffer *buffer = stream->owner;

	if (finding->status == TV_PT_ZERO_RUN && stream->state.sync == TV_PT_STARTING) {
		if (is_ring_copy(buffer->recording))
			return;
		buffer->run.starts_with_hole = true;
	}
	report(buffer, finding);
}

/*
 * Whether a run that has @nr_psbs in @size bytes can have @lead bytes before the first. The driver
 * starts a trace with a PSB, but a later part of it, or a snapshot, starts anywhere.
 */
static bool lead_is_natural(const struct tv_pt_recording *recording,
			    const struct tv_aux_run_end *end, u64 lead, u64 size, u64 nr_psbs)
{
	u64 period = MAX(recording->psb_period, USUAL_PSB_PERIOD);

	if (end->began_with_buffer && (end->saw_start || !nr_psbs))
		return lead <= MAX_LEAD_AT_START;
	if (recording->setup.is_snapshot && nr_psbs)
		return true;
	if (nr_psbs > 1)
		period = MAX(period, (size - lead) / nr_psbs);
	return lead / MAX_LEAD_PERIODS < period;
}

/* Nothing will tell what the zeros are. They count as PAD unless they would spoil a packet. */
static void feed_last_zeros(struct tv_pt_stream *stream, unsigned int nr_zeros)
{
	static const u8 zeros[TV_AUX_MAX_PADDING];
	struct tv_pt_stream trial = *stream;

	trial.listener = (struct tv_pt_listener){};
	tv_pt_stream_feed(&trial, zeros, nr_zeros, NULL);
	if (trial.counts.bad_opc == stream->counts.bad_opc &&
	    trial.counts.bad_packet == stream->counts.bad_packet)
		tv_pt_stream_feed(stream, zeros, nr_zeros, NULL);
}

/* A raw dump may be of a buffer that never filled, but perf saves only what was written. */
static void check_for_last_hole(struct tv_pt_buffer *buffer)
{
	struct tv_pt_stream *stream = &buffer->queue.stream;
	const struct tv_pt_state *state = &stream->state;

	if (state->nr_zeros >= TV_PT_HOLE_SIZE && state->sync != TV_PT_RECOVERING &&
	    !buffer->recording->is_raw)
		tv_pt_on_finding(stream, &(struct tv_pt_finding){ TV_PT_ZERO_RUN,
								  state->offset - state->nr_zeros,
								  state->tsc });
}

u64 tv_pt_end_run(struct tv_pt_buffer *buffer, const struct tv_aux_run_end *end)
{
	struct tv_pt_stream *stream = &buffer->queue.stream;
	const struct tv_pt_counts *counts = &stream->counts;
	const struct tv_pt_run *run = &buffer->run;
	u64 size, lead;

	feed_last_zeros(stream, end->nr_zeros);
	check_for_last_hole(buffer);
	size = stream->state.offset - run->offset;
	tv_pt_stream_break(stream, MAX(end->next_offset, stream->state.offset));

	lead = counts->bytes_before_psb - run->bytes_before_psb;
	if (lead_is_natural(buffer->recording, end, lead, size,
			    counts->packets[TV_PT(PSB)] - run->nr_psbs))
		buffer->recording->bytes_undecoded += lead;
	else if (!run->starts_with_hole)
		report(buffer, &(struct tv_pt_finding){ TV_PT_NO_PSB, run->offset, TV_PT_NO_TSC });
	buffer->run = (struct tv_pt_run){
		.offset = stream->state.offset,
		.nr_psbs = counts->packets[TV_PT(PSB)],
		.bytes_before_psb = counts->bytes_before_psb,
	};
	return run->offset;
}
