/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The vector operations of classify.c, in AVX-512 F and BW. The tests also build them on SIMDe. */
#ifndef SIMDE_ENABLE_NATIVE_ALIASES
#include <immintrin.h>
#endif

#define LANES 64

typedef u8 vec __attribute__((vector_size(LANES), may_alias));

static inline vec vec_table(const u8 *bytes)
{
	return (vec)_mm512_broadcast_i32x4(_mm_loadu_si128((const void *)bytes));
}

static inline vec vec_gather(const u8 *bytes, size_t gap)
{
	__m512i v = _mm512_castsi128_si512(_mm_loadu_si128((const void *)bytes));

	v = _mm512_inserti32x4(v, _mm_loadu_si128((const void *)(bytes + gap)), 1);
	v = _mm512_inserti32x4(v, _mm_loadu_si128((const void *)(bytes + 2 * gap)), 2);
	return (vec)_mm512_inserti32x4(v, _mm_loadu_si128((const void *)(bytes + 3 * gap)), 3);
}

static inline vec vec_lookup(vec table, vec index)
{
	return (vec)_mm512_shuffle_epi8((__m512i)table, (__m512i)index);
}

static inline vec vec_zip_low(vec a, vec b)
{
	return (vec)_mm512_unpacklo_epi8((__m512i)a, (__m512i)b);
}

static inline vec vec_zip_high(vec a, vec b)
{
	return (vec)_mm512_unpackhi_epi8((__m512i)a, (__m512i)b);
}

static inline vec vec_select(vec mask, vec a, vec b)
{
	return (vec)_mm512_mask_blend_epi8(_mm512_movepi8_mask((__m512i)mask), (__m512i)b,
					   (__m512i)a);
}

static inline vec vec_sub_floor(vec a, vec b)
{
	return (vec)_mm512_subs_epu8((__m512i)a, (__m512i)b);
}

static inline u64 vec_bits(vec mask)
{
	return _mm512_movepi8_mask((__m512i)mask);
}
