// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <sys/param.h>
#include <zstd.h>

#include "lib/perfdata/inflate.h"

#define STEP (128 << 10) /* a zstd block */
#define FREE_WORK (256 << 20)
/* Taking a record is as much work as unpacking this many bytes. */
#define RECORD_WORK 256

struct tv_perf_inflater {
	ZSTD_DStream *zstd;
	ZSTD_inBuffer in;
	const char *fault;
	u64 given, work;
	size_t start, end;
	u8 buffer[TV_INFLATE_MAX_VIEW];
};

struct tv_perf_inflater *tv_perf_inflater_new(void)
{
	struct tv_perf_inflater *inflater = calloc(1, sizeof(*inflater));

	if (inflater)
		inflater->zstd = ZSTD_createDStream();
	if (inflater && inflater->zstd)
		return inflater;
	free(inflater);
	return NULL;
}

void tv_perf_inflater_free(struct tv_perf_inflater *inflater)
{
	if (inflater)
		ZSTD_freeDStream(inflater->zstd);
	free(inflater);
}

void tv_perf_inflater_give(struct tv_perf_inflater *inflater, const u8 *bytes, size_t size)
{
	inflater->in = (ZSTD_inBuffer){ bytes, size, 0 };
	inflater->given += size;
}

size_t tv_perf_inflate(struct tv_perf_inflater *inflater, size_t size, const u8 **bytes)
{
	while (inflater->end - inflater->start < size && inflater->in.src && !inflater->fault) {
		ZSTD_outBuffer out = { inflater->buffer, MAX(size, STEP),
				       inflater->end - inflater->start };
		size_t result;

		if (inflater->start)
			memmove(inflater->buffer, inflater->buffer + inflater->start, out.pos);
		result = ZSTD_decompressStream(inflater->zstd, &out, &inflater->in);
		inflater->start = 0;
		inflater->end = out.pos;
		if (ZSTD_isError(result))
			inflater->fault = ZSTD_getErrorName(result);
		/* With room left in the output, zstd is holding nothing back. */
		if (inflater->in.pos == inflater->in.size && out.pos < out.size)
			inflater->in.src = NULL;
	}
	*bytes = inflater->buffer + inflater->start;
	return inflater->end - inflater->start;
}

void tv_perf_inflater_take(struct tv_perf_inflater *inflater, size_t size)
{
	inflater->start += size;
	inflater->work += MAX(size, RECORD_WORK);
}

const char *tv_perf_inflater_fault(const struct tv_perf_inflater *inflater)
{
	return inflater->fault;
}

bool tv_perf_inflater_is_bomb(const struct tv_perf_inflater *inflater)
{
	return inflater->work > FREE_WORK + TV_INFLATE_MAX_RATIO * inflater->given;
}
