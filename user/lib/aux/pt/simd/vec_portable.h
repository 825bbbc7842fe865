/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The vector operations of classify.c, with no intrinsics: the compiler makes NEON, VSX or SSSE3. */

#define LANES 16

typedef u8 vec __attribute__((vector_size(LANES), may_alias));
typedef s8 signed_vec __attribute__((vector_size(LANES)));

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (vec){ __VA_ARGS__ })
#endif

static inline vec vec_table(const u8 *bytes)
{
	vec v;

	memcpy(&v, bytes, sizeof(v));
	return v;
}

static inline vec vec_gather(const u8 *bytes, size_t gap __attribute__((unused)))
{
	return vec_table(bytes);
}

static inline vec vec_lookup(vec table, vec index)
{
#ifdef __clang__
	return __builtin_shufflevector(table, index);
#else
	return __builtin_shuffle(table, index);
#endif
}

static inline vec vec_zip_low(vec a, vec b)
{
	return SHUFFLE(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}

static inline vec vec_zip_high(vec a, vec b)
{
	return SHUFFLE(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
}

static inline vec vec_select(vec mask, vec a, vec b)
{
	return b ^ ((a ^ b) & (vec)((signed_vec)mask < 0));
}

static inline vec vec_sub_floor(vec a, vec b)
{
	return (a - b) & (vec)(a >= b);
}

/* The product adds up the eight bytes of a half, of which each keeps a bit of its own. */
static inline u64 vec_bits(vec mask)
{
	const u64 add_bytes = 0x0101010101010101;
	u64 half[2];

	mask &= (vec){ 1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128 };
	memcpy(half, &mask, sizeof(half));
	return half[0] * add_bytes >> 56 | half[1] * add_bytes >> 56 << 8;
}
