/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Samples come in long runs, and counting one is less work than tv_perf_next(). A run walks over
 * the whole samples that are in memory already, and leaves all else to the reader.
 */
#ifndef TV_PERFDATA_SAMPLES_H
#define TV_PERFDATA_SAMPLES_H

#include <sys/param.h>

#include "lib/perfdata/perfdata.h"

/* So that the caller gets to show progress and give back memory. */
#define TV_PERF_MAX_RUN (1 << 20)

struct tv_perf_run {
	struct tv_bytes sample;
	const u8 *first, *end;
};

/* Begins at the @sample that tv_perf_next() has just returned. One that was unpacked is alone. */
static inline struct tv_perf_run tv_perf_run_begin(const struct tv_perf_reader *reader,
						   const struct tv_bytes *sample)
{
	const u64 more = MIN(MIN(reader->in->end, reader->end) - reader->next, TV_PERF_MAX_RUN);
	const u8 *const end = sample->start + sample->size;

	return (struct tv_perf_run){ *sample, sample->start, reader->inflater ? end : end + more };
}

static inline bool tv_perf_run_next(struct tv_perf_run *run)
{
	const u8 *const start = run->sample.start + run->sample.size;
	const struct tv_bytes rest = { start, run->end - start, run->sample.swapped };
	const size_t size = tv_get16(&rest, offsetof(struct perf_event_header, size));

	if (size < sizeof(struct perf_event_header) || size > rest.size ||
	    tv_get32(&rest, 0) != PERF_RECORD_SAMPLE)
		return false;
	tv_perf_read_ahead(start, size);
	run->sample.start = start;
	run->sample.size = size;
	return true;
}

/* Moves the reader past the run's last sample. */
static inline void tv_perf_run_end(struct tv_perf_reader *reader, const struct tv_perf_run *run)
{
	if (run->sample.start == run->first)
		return;
	reader->last += run->sample.start - run->first;
	reader->next = reader->last + run->sample.size;
}

#endif
