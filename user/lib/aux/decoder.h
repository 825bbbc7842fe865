/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What a scan asks of a trace format's decoder. The scan joins the bytes of each AUX buffer, and the
 * decoder turns them into counts, findings and, on request, a listing.
 *
 *	open
 *	    add_buffer			for each buffer, as it first appears
 *		feed, resume, flush	the bytes of a run, which is a stretch with no gap in it
 *		end_run			at each gap, and at the end
 *	    finish_buffer
 *	close
 *
 * All calls, and the calls back, are made on the scan's thread.
 */
#ifndef TV_AUX_DECODER_H
#define TV_AUX_DECODER_H

#include "lib/aux/isa.h"
#include "lib/judge/notes.h"
#include "lib/judge/verdict.h"
#include "lib/perfdata/attrs.h"

#define TV_MAX_THREADS 32

#define TV_ONLY_STREAM (-1)

/* The trace of one CPU or thread. A buffer may hold several, each under an id of its own. */
struct tv_aux_stream {
	u32 buffer;
	s32 id; /* or TV_ONLY_STREAM */
	s32 cpu, tid; /* -1 where there is none */
};

#define TV_NO_STAMP (~0ULL)

/* Damage or loss that shows in the trace itself. */
struct tv_aux_finding {
	struct tv_aux_stream stream;
	enum tv_cause_kind cause;
	u64 offset; /* in the buffer's joined bytes */
	u64 stamp; /* the trace's own last time stamp before it, or TV_NO_STAMP */
	u64 time; /* the same on perf's clock, or 0 */
};

/* "overflow", or the name of the error's cause. */
static inline const char *tv_aux_finding_name(const struct tv_aux_finding *finding)
{
	return finding->cause == TV_CAUSE_OVERFLOW ? "overflow" : tv_cause_name(finding->cause);
}

struct tv_aux_setup {
	/* The AUXTRACE_INFO record and the recording's events, which last for the call; or NULL. */
	const struct tv_bytes *info;
	const struct tv_perf_events *events;
	bool is_snapshot;

	enum tv_isa isa;
	unsigned int nr_threads; /* from 1 to TV_MAX_THREADS */
	struct tv_listing *listing; /* or NULL */
	/* @owner is what add_buffer() was given. */
	void (*found)(void *owner, const struct tv_aux_finding *finding);
};

/* After its header and type, AUXTRACE_INFO has u64 fields that depend on the type. */
static inline u64 tv_aux_info_field(const struct tv_bytes *info, unsigned int nr)
{
	return tv_get64(info, 16 + 8 * nr);
}

/* The most zeros that perf puts after a payload. */
#define TV_AUX_MAX_PADDING 7

struct tv_aux_run_end {
	u64 next_offset;
	unsigned int nr_zeros; /* that were not fed, since they may be perf's padding */
	bool began_with_buffer; /* the run has the first bytes that the buffer ever held */
	bool saw_start; /* the kernel said that tracing began there */
};

#define TV_AUX_MAX_TYPES 64
#define TV_AUX_MAX_ERRORS 4

struct tv_aux_result {
	u64 packets[TV_AUX_MAX_TYPES], errors[TV_AUX_MAX_ERRORS]; /* the decoder has their names */
	u64 bytes;
	u64 bytes_before_sync; /* a ring buffer starts anywhere */
	u64 bytes_skipped; /* from an error to the next sync point */
	u64 bytes_cut; /* of packets that the end of the data cut short */
	unsigned int nr_streams;
	bool has_sync;
	bool has_trace; /* of the kind that was asked for */
	const char *doubt_subject, *doubt; /* a warning if the verdict is clean; or NULL */
};

/* The most that resume() looks at. */
#define TV_AUX_PEEK 16

struct tv_decoder {
	const char *key; /* the format's name in JSON and in the library: "pt" */
	const char *sync_name, *sync_key; /* of a point where decoding can start: "PSB", "psb" */
	const char *stamp_name, *stamp_key;
	const char *snapshot_advice; /* for snapshots that are too small to decode */

	/* Both return NULL past the last. */
	const char *(*packet_name)(unsigned int type);
	const char *(*error_name)(unsigned int error);
	/* Whether the start of a file looks like a raw trace of this format. */
	bool (*recognise)(const u8 *bytes, size_t size);

	/* These two return NULL without memory. @tells_time is whether findings can have a time. */
	void *(*open)(const struct tv_aux_setup *setup, bool *tells_time);
	void *(*add_buffer)(void *state, const struct tv_aux_stream *stream, void *owner);

	/* If @lent, the bytes stay readable until the buffer is flushed, which spares a copy. */
	void (*feed)(void *buffer, const u8 *bytes, size_t size, bool lent);
	/* A full buffer stopped the hardware after what was fed, and the @next bytes follow. */
	void (*resume)(void *buffer, const u8 *next, size_t size);
	/* Decodes all that was fed, and returns whether the run has had a sync point. */
	bool (*flush)(void *buffer);
	/* Returns the offset of the next run, which is never inside this one. */
	u64 (*end_run)(void *buffer, const struct tv_aux_run_end *end);

	/* Each frees its first argument, and adds to the @result, which starts as zeros. */
	void (*finish_buffer)(void *buffer, struct tv_aux_result *result);
	void (*close)(void *state, struct tv_aux_result *result, struct tv_notes *unchecked);
};

#endif
