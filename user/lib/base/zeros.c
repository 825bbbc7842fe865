// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "lib/base/zeros.h"

#define WORD sizeof(u64)

static bool word_is_zero(const u8 *bytes)
{
	u64 word;

	memcpy(&word, bytes, WORD);
	return !word;
}

size_t tv_leading_zeros(const u8 *bytes, size_t size)
{
	size_t count = 0;

	while (count + WORD <= size && word_is_zero(bytes + count))
		count += WORD;
	while (count < size && !bytes[count])
		count++;
	return count;
}

/* Some byte before @end is not zero. */
static size_t zeros_before(const u8 *end)
{
	const u8 *start = end;

	while (!start[-1])
		start--;
	return end - start;
}

size_t tv_find_hole(const u8 *bytes, size_t size, size_t hole_size, u64 *nr_zeros)
{
	const size_t stride = hole_size - WORD;
	size_t at = tv_leading_zeros(bytes, size);

	*nr_zeros += at;
	if (at == size || *nr_zeros >= hole_size)
		return at;
	for (at += stride; at + WORD <= size; at += stride) {
		size_t after;

		if (!word_is_zero(bytes + at))
			continue;
		after = tv_leading_zeros(bytes + at, size - at);
		*nr_zeros = zeros_before(bytes + at) + after;
		at += after;
		if (at == size || *nr_zeros >= hole_size)
			return at;
	}
	*nr_zeros = zeros_before(bytes + size);
	return size;
}
