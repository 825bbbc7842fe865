/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A part of a perf.data: at any alignment, in the recorder's byte order, and not to be trusted. */
#ifndef TV_PERFDATA_BYTES_H
#define TV_PERFDATA_BYTES_H

#include <byteswap.h>

#include <tracevet/types.h>

struct tv_bytes {
	const u8 *start;
	size_t size;
	bool swapped;
};

static inline bool tv_bytes_hold(const struct tv_bytes *bytes, size_t offset, size_t size)
{
	return offset <= bytes->size && size <= bytes->size - offset;
}

/* tv_get16(), tv_get32() and tv_get64(). What lies outside reads as 0. */
#define TV_DEFINE_GET(bits)                                                             \
	static inline u##bits tv_get##bits(const struct tv_bytes *bytes, size_t offset) \
	{                                                                               \
		u##bits value = 0;                                                      \
                                                                                        \
		if (tv_bytes_hold(bytes, offset, sizeof(value)))                        \
			memcpy(&value, bytes->start + offset, sizeof(value));           \
		return bytes->swapped ? bswap_##bits(value) : value;                    \
	}

TV_DEFINE_GET(16)
TV_DEFINE_GET(32)
TV_DEFINE_GET(64)

/* As much of the @size bytes at @offset as there is. */
static inline struct tv_bytes tv_slice(const struct tv_bytes *bytes, size_t offset, size_t size)
{
	if (offset > bytes->size)
		offset = bytes->size;
	if (size > bytes->size - offset)
		size = bytes->size - offset;
	return (struct tv_bytes){ bytes->start + offset, size, bytes->swapped };
}

#endif
