/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The vector operations of classify.c, in AVX2. */
#include <immintrin.h>

#define LANES 32

typedef u8 vec __attribute__((vector_size(LANES), may_alias));

static inline vec vec_table(const u8 *bytes)
{
	return (vec)_mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)bytes));
}

static inline vec vec_gather(const u8 *bytes, size_t gap)
{
	return (vec)_mm256_loadu2_m128i((const void *)(bytes + gap), (const void *)bytes);
}

static inline vec vec_lookup(vec table, vec index)
{
	return (vec)_mm256_shuffle_epi8((__m256i)table, (__m256i)index);
}

static inline vec vec_zip_low(vec a, vec b)
{
	return (vec)_mm256_unpacklo_epi8((__m256i)a, (__m256i)b);
}

static inline vec vec_zip_high(vec a, vec b)
{
	return (vec)_mm256_unpackhi_epi8((__m256i)a, (__m256i)b);
}

/* GCC puts a needless comparison before the intrinsic whenever a mask is used twice. */
static inline vec vec_select(vec mask, vec a, vec b)
{
	vec v;

	asm("vpblendvb %1, %2, %3, %0" : "=x"(v) : "x"(mask), "xm"(a), "x"(b));
	return v;
}

static inline vec vec_sub_floor(vec a, vec b)
{
	return (vec)_mm256_subs_epu8((__m256i)a, (__m256i)b);
}

static inline u64 vec_bits(vec mask)
{
	return (u32)_mm256_movemask_epi8((__m256i)mask);
}
