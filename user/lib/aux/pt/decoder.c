// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>

#include "lib/aux/pt/buffer.h"
#include "lib/aux/pt/decoder.h"
#include "lib/aux/pt/simd/lanes.h"

enum info_field {
	INFO_PMU_TYPE,
	INFO_TIME_SHIFT,
	INFO_TIME_MULT,
	INFO_TIME_ZERO,
	INFO_HAS_TIME_ZERO,
};

/* Parts of an event's config. Without the first, the second is on whatever it says. */
#define CONFIG_PASS_THROUGH (1 << 0)
#define CONFIG_BRANCH (1 << 13)
#define CONFIG_PSB_PERIOD(config) (2048ULL << ((config) >> 24 & 15))

enum error {
	ERROR_BAD_OPC,
	ERROR_BAD_PACKET,
	NR_ERRORS
};

static_assert(TV_PT_NR_TYPES <= TV_AUX_MAX_TYPES, "the result has a count for each type");
static_assert(TV_PT_PSB_SIZE <= TV_AUX_PEEK, "resume() looks for a PSB");

static const char *packet_name(unsigned int type)
{
	return type < TV_PT_NR_TYPES ? tv_pt_type_name(type) : NULL;
}

static const char *error_name(unsigned int error)
{
	static const char names[NR_ERRORS][12] = { "bad_opc", "bad_packet" };

	return error < NR_ERRORS ? names[error] : NULL;
}

static bool recognise(const u8 *bytes, size_t size)
{
	return memmem(bytes, size, tv_pt_psb, TV_PT_PSB_SIZE);
}

static void read_info(struct tv_pt_recording *recording, const struct tv_aux_setup *setup)
{
	const struct tv_bytes *info = setup->info;
	const u64 config = tv_perf_config_of(setup->events, tv_aux_info_field(info, INFO_PMU_TYPE));

	recording->psb_period = CONFIG_PSB_PERIOD(config);
	recording->wants_branches = config & CONFIG_PASS_THROUGH && config & CONFIG_BRANCH;
	if (tv_aux_info_field(info, INFO_HAS_TIME_ZERO))
		recording->clock = (struct tv_tsc_clock){
			.shift = tv_aux_info_field(info, INFO_TIME_SHIFT) % 64,
			.mult = tv_aux_info_field(info, INFO_TIME_MULT),
			.zero = tv_aux_info_field(info, INFO_TIME_ZERO),
		};
}

static void *open_recording(const struct tv_aux_setup *setup, bool *tells_time)
{
	struct tv_pt_recording *recording =
		calloc(1, sizeof(*recording) + (setup->listing ? sizeof(struct tv_pt_phrases) : 0));

	if (!recording)
		return NULL;
	recording->setup = *setup;
	recording->is_raw = !setup->info;
	if (setup->info)
		read_info(recording, setup);
	*tells_time = recording->clock.mult;
	return recording;
}

/* What only trace needs waits for the first of it. */
static bool prepare(struct tv_pt_recording *recording)
{
	const struct tv_aux_setup *setup = &recording->setup;

	recording->pool = tv_pt_pool_new(tv_pt_classifier(setup->isa), setup->nr_threads);
	if (recording->pool && setup->listing)
		tv_pt_make_phrases(recording->phrases, setup->listing->json);
	return recording->pool;
}

static void *add_buffer(void *state, const struct tv_aux_stream *id, void *owner)
{
	struct tv_pt_recording *recording = state;
	struct tv_pt_buffer *buffer;
	struct tv_pt_stream *stream;

	if (!recording->pool && !prepare(recording))
		return NULL;
	buffer = malloc(sizeof(*buffer));
	if (!buffer)
		return NULL;
	*buffer = (struct tv_pt_buffer){ .recording = recording, .id = *id, .owner = owner };
	stream = &buffer->queue.stream;
	tv_pt_stream_init(stream);
	stream->owner = buffer;
	stream->listener.finding = tv_pt_on_finding;
	stream->listener.packet = recording->setup.listing ? tv_pt_list_packet : NULL;
	return buffer;
}

static void feed(void *state, const u8 *bytes, size_t size, bool lent)
{
	struct tv_pt_buffer *buffer = state;

	tv_pt_pool_feed(buffer->recording->pool, &buffer->queue, bytes, size, lent);
}

static struct tv_pt_stream *flushed(struct tv_pt_buffer *buffer)
{
	tv_pt_pool_flush(buffer->recording->pool, &buffer->queue);
	return &buffer->queue.stream;
}

/* A full buffer stops the hardware anywhere. If a PSB follows, it did not go on from there. */
static void resume(void *buffer, const u8 *next, size_t size)
{
	if (size >= TV_PT_PSB_SIZE && tv_pt_is_psb(next))
		tv_pt_stream_cut(flushed(buffer));
	else
		tv_pt_stream_forget_psb(flushed(buffer));
}

static bool flush(void *buffer)
{
	return flushed(buffer)->state.sync != TV_PT_STARTING;
}

static u64 end_run(void *buffer, const struct tv_aux_run_end *end)
{
	flushed(buffer);
	return tv_pt_end_run(buffer, end);
}

static void finish_buffer(void *buffer, struct tv_aux_result *result)
{
	const struct tv_pt_counts *counts = &flushed(buffer)->counts;

	for (enum tv_pt_type type = 0; type < TV_PT_NR_TYPES; type++)
		result->packets[type] += counts->packets[type];
	result->errors[ERROR_BAD_OPC] += counts->bad_opc;
	result->errors[ERROR_BAD_PACKET] += counts->bad_packet;
	result->bytes += counts->bytes;
	result->bytes_before_sync += counts->bytes_before_psb;
	result->bytes_skipped += counts->bytes_skipped;
	result->bytes_cut += counts->bytes_cut;
	result->nr_streams++;
	free(buffer);
}

/* Whether there is any packet but those that tell the CPU's state and the time. */
static bool has_events(const struct tv_aux_result *result)
{
	for (enum tv_pt_type type = 0; type < TV_PT_NR_TYPES; type++) {
		if (result->packets[type] && !tv_pt_tells_state(type) && type != TV_PT(PSB) &&
		    type != TV_PT(PSBEND))
			return true;
	}
	return false;
}

static void close_recording(void *state, struct tv_aux_result *result, struct tv_notes *unchecked)
{
	struct tv_pt_recording *recording = state;

	result->has_sync = result->packets[TV_PT(PSB)];
	/* A user may trace for the timing packets alone. */
	result->has_trace = has_events(result) ||
			    (result->packets[TV_PT(PSBEND)] && !recording->wants_branches);
	if (result->bytes && !has_events(result)) {
		result->doubt_subject = "no branches";
		result->doubt = "The trace has only timing and status packets.";
	}
	if (result->has_sync)
		tv_note(unchecked, "code", "Whether the Intel PT packets fit the code that ran.");
	if (recording->bytes_undecoded)
		tv_note(unchecked, "start",
			"%llu bytes before a first sync point (PSB), which do not decode.",
			recording->bytes_undecoded);
	tv_pt_pool_free(recording->pool);
	free(recording);
}

const struct tv_decoder tv_pt_decoder = {
	.key = "pt",
	.sync_name = "PSB",
	.sync_key = "psb",
	.stamp_name = "TSC",
	.stamp_key = "tsc",
	.snapshot_advice = "Take larger snapshots (-S), or ask for a smaller psb_period.",
	.packet_name = packet_name,
	.error_name = error_name,
	.recognise = recognise,
	.open = open_recording,
	.add_buffer = add_buffer,
	.feed = feed,
	.resume = resume,
	.flush = flush,
	.end_run = end_run,
	.finish_buffer = finish_buffer,
	.close = close_recording,
};
