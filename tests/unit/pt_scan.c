// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Usage: pt_scan pieces|threads ROUNDS [SEED]
 *
 * Whole, damaged and cut traces give the same result in libipt and in the scalar decoder, and then
 * in pieces of any size through every classifier, or on any number of threads.
 */
#include <sys/param.h>

#include "lib/aux/pt/simd/classify.h"
#include "lib/aux/pt/simd/lanes.h"
#include "lib/base/zeros.h"
#include "pt_maker.h"
#include "pt_oracle.h"
#include "pt_result.h"

extern const struct tv_pt_classifier emulated_avx512;

static u64 seed, nr_judged, nr_errors, nr_holes;

struct trace {
	u8 *bytes;
	size_t size;
	struct pt_result want;
};

/* Favours small numbers. */
static size_t random_size(unsigned int max_bits)
{
	return 1 + random_below(&seed, 2ULL << random_below(&seed, max_bits));
}

static void damage(u8 *bytes, size_t size)
{
	const size_t at = random_below(&seed, size), wanted = random_size(7);
	const size_t length = MIN(wanted, size - at);
	const size_t hole = TV_PT_HOLE_SIZE - 20 + random_size(12);
	u8 *const psbend = memmem(bytes + at, size - at, "\x02\x23", 2);

	switch (random_below(&seed, 7)) {
	case 0:
		bytes[at] ^= 1 << random_below(&seed, 8);
		break;
	case 1:
		for (size_t i = 0; i < length; i++)
			bytes[at + i] = random_next(&seed);
		break;
	case 2: /* too little of a PSB, too much, or one that a packet runs into */
		for (size_t i = 0; i < length; i++)
			bytes[at + i] = tv_pt_psb[i % 2];
		break;
	case 3: /* lanes that start inside such a run stay out of step */
		memset(bytes + at, "\x59\x19\x2d\x07\xff\x00"[random_below(&seed, 6)], length);
		break;
	case 4:
		memset(bytes + at, 0, MIN(hole, size - at));
		break;
	case 5: /* PADs, a TNT or an OVF */
		if (psbend)
			memcpy(psbend, &"\0\0\0\4\2\xf3"[2 * random_below(&seed, 3)], 2);
		break;
	default:
		memmove(bytes + at, bytes + at + length, size - at - length);
	}
}

static void make_trace(struct trace *trace, size_t size)
{
	const char *kind = trace_kinds[random_below(&seed, ARRAY_SIZE(trace_kinds) - 1)].name;
	struct tv_pt_stream *scalar = result_begin(&trace->want);
	u8 *bytes = make_pt(kind, size, random_next(&seed));
	struct pt_result libipt;

	for (size_t n = random_below(&seed, 4) ? random_size(7) : 0; n; n--)
		damage(bytes, size);
	if (!random_below(&seed, 4))
		bytes[0] = 0;
	/* A run of TSCs, in which a wrong guess at where packets start never heals. */
	if (!random_below(&seed, 3))
		memset(bytes + size / 4, 0x19, size / 2);
	tv_pt_stream_feed(scalar, bytes, size, NULL);
	tv_pt_stream_break(scalar, 0);
	trace->bytes = bytes;
	trace->size = size;

	if (!oracle_scan(result_begin(&libipt), bytes, size))
		return;
	check_that(same_packets(&scalar->counts, &libipt.queue.stream.counts) &&
			   trace->want.digest == libipt.digest,
		   "libipt disagrees on %zu bytes of kind %s", size, kind);
	nr_judged++;
	nr_errors += scalar->counts.bad_opc + scalar->counts.bad_packet;
}

/* Each piece is a block of its own, so that ASan sees a read outside it. */
static void check_pieces(const struct trace *trace, const struct tv_pt_classifier *classifier,
			 unsigned int max_bits)
{
	struct tv_pt_lanes *lanes = tv_pt_lanes_new(classifier);
	struct pt_result got;
	struct tv_pt_stream *stream = result_begin(&got);

	for (size_t at = 0, size; at < trace->size; at += size) {
		u8 *piece;

		size = max_bits ? random_size(max_bits) : trace->size;
		size = MIN(size, trace->size - at);
		piece = memcpy(malloc(size), trace->bytes + at, size);
		tv_pt_stream_feed(stream, piece, size, lanes);
		free(piece);
	}
	tv_pt_stream_break(stream, 0);
	check_that(same_result(&got, &trace->want), "%u lanes differ, in pieces of %u bits",
		   classifier ? classifier->nr_lanes : 0, max_bits);
	free(lanes);
}

static void check_holes(const u8 *bytes, size_t size)
{
	const size_t hole_size = 9 + random_size(10);
	u64 nr_zeros = 0, want = 0;

	for (size_t at = 0; at < size;) {
		const size_t wanted = random_size(14), piece = MIN(wanted, size - at);
		const size_t end = at + tv_find_hole(bytes + at, piece, hole_size, &nr_zeros);
		const bool found = end < at + piece;

		for (; at < end; at++) {
			check(!bytes[at] || want < hole_size);
			want = bytes[at] ? 0 : want + 1;
		}
		check_eq(nr_zeros, want);
		if (found) {
			check(bytes[at] && want >= hole_size);
			nr_zeros = want = 0;
			nr_holes++;
		}
	}
}

static void round_of_pieces(void)
{
	struct trace trace;

	make_trace(&trace, 16 + random_below(&seed, 2 << (8 + random_below(&seed, 10))));
	check_holes(trace.bytes, trace.size);
	check_pieces(&trace, NULL, 8);
	for (enum tv_isa isa = TV_ISA_PORTABLE; isa <= TV_NR_ISAS; isa++) {
		const struct tv_pt_classifier *classifier =
			isa < TV_NR_ISAS ? tv_pt_classifier(isa) : &emulated_avx512;

		if (classifier)
			check_pieces(&trace, classifier, random_below(&seed, 2) ? 16 : 0);
	}
	free(trace.bytes);
}

static void check_threads(const struct trace *traces, size_t nr_traces, unsigned int nr_threads)
{
	struct tv_pt_pool *pool = tv_pt_pool_new(tv_pt_classifier(tv_best_isa()), nr_threads);
	const unsigned int max_bits = 12 + random_below(&seed, 10);
	struct pt_result got[nr_traces];
	size_t fed[nr_traces];

	for (size_t i = 0; i < nr_traces; i++) {
		result_begin(&got[i]);
		fed[i] = 0;
	}
	for (size_t left = nr_traces; left;) {
		const size_t i = random_below(&seed, nr_traces);
		const size_t wanted = 1 + random_below(&seed, 1 << max_bits);
		const size_t size = MIN(wanted, traces[i].size - fed[i]);

		if (!size)
			continue;
		tv_pt_pool_feed(pool, &got[i].queue, traces[i].bytes + fed[i], size,
				random_below(&seed, 8));
		fed[i] += size;
		left -= fed[i] == traces[i].size;
	}
	for (size_t i = 0; i < nr_traces; i++) {
		tv_pt_pool_flush(pool, &got[i].queue);
		tv_pt_stream_break(&got[i].queue.stream, 0);
		check_that(same_result(&got[i], &traces[i].want), "%u threads differ", nr_threads);
	}
	tv_pt_pool_free(pool);
}

static void round_of_threads(void)
{
	struct trace traces[3];

	for (size_t i = 0; i < ARRAY_SIZE(traces); i++)
		make_trace(&traces[i], 1 + random_below(&seed, 5 << 19));
	check_threads(traces, ARRAY_SIZE(traces), 1);
	check_threads(traces, ARRAY_SIZE(traces), 2);
	check_threads(traces, ARRAY_SIZE(traces), 3 + random_below(&seed, TV_MAX_THREADS - 2));
	for (size_t i = 0; i < ARRAY_SIZE(traces); i++)
		free(traces[i].bytes);
}

int main(int argc, char **argv)
{
	check(argc >= 3);
	seed = argc > 3 ? strtoull(argv[3], NULL, 0) : 1;
	for (long rounds = strtol(argv[2], NULL, 0); rounds; rounds--) {
		if (!strcmp(argv[1], "threads"))
			round_of_threads();
		else
			round_of_pieces();
	}
	check(nr_judged && nr_errors && (nr_holes || !strcmp(argv[1], "threads")));
	printf("libipt judged %llu traces with %llu errors; the best classifier here is %s\n",
	       nr_judged, nr_errors, tv_isa_name(tv_best_isa()));
	return 0;
}
