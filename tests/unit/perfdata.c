// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Reading perf.data of every shape, and joining the trace in it. */
#include <sys/param.h>
#include <zstd.h>

#include "pt_oracle.h"
#include "pt_result.h"
#include "scan_rig.h"

static u64 seed = 1;

/* What was scanned is these parts of the trace, each a start and an end, as libipt counts them. */
static void check_parts(const size_t *ends, size_t nr_ends)
{
	struct tv_pt_stream want = {};

	for (size_t i = 0; i < nr_ends; i += 2)
		oracle_scan(&want, trace + ends[i], ends[i + 1] - ends[i]);
	check(!memcmp(scan.trace.packets, want.counts.packets, sizeof(want.counts.packets)));
	check_eq(scan.trace.errors[0], want.counts.bad_opc);
	check_eq(scan.trace.errors[1], want.counts.bad_packet);
}

#define CHECK_PARTS(...) \
	check_parts((size_t[]){ __VA_ARGS__ }, sizeof((size_t[]){ __VA_ARGS__ }) / sizeof(size_t))

static void test_counts_by_cpu(void)
{
	const u64 *perf = scan.total.perf;
	u16 cells[10];

	begin(0, false);
	PUT_RECORD(m, PERF_RECORD_THROTTLE, 0, 5, 0, MAKER_ID, 0);
	PUT_RECORD(m, PERF_RECORD_UNTHROTTLE, 0, 5, 0, MAKER_ID, 0);
	for (int i = 0; i < 1000; i++)
		put_sample(m, i % 4 ? 5 : 2, i);
	PUT_RECORD(m, PERF_RECORD_LOST, 0, 5, MAKER_ID, 1ULL << 60);
	PUT_RECORD(m, PERF_RECORD_LOST_SAMPLES, 0, 2, 7);
	PUT_RECORD(m, PERF_RECORD_LOST_SAMPLES, 1 << 15, 2, 100);
	PUT_RECORD(m, PERF_RECORD_AUX, 0, 2, 0, 0, PERF_AUX_FLAG_TRUNCATED | PERF_AUX_FLAG_PARTIAL);
	PUT_RECORD(m, PERF_RECORD_AUX, 0, 2, 0, 0, PERF_AUX_FLAG_COLLISION | 0x100);
	check_eq(finish(), TV_LOSSY);
	check(scan.total.samples == 1000 && scan.filtered_samples == 100);
	check(perf[TV_PERF_LOST_RECORDS] == 1ULL << 60 && perf[TV_PERF_LOST_SAMPLES] == 7);
	check(perf[TV_PERF_THROTTLE] == 1 && perf[TV_PERF_AUX_RECORDS] == 2);
	check(perf[TV_PERF_AUX_TRUNCATED] == 1 && perf[TV_PERF_AUX_PARTIAL] == 1);
	check(perf[TV_PERF_AUX_COLLISION] == 1);
	check(scan.nr_rows == 2 && scan.rows[0]->cpu == 2 && scan.rows[0]->counts.samples == 250);
	check_str(scan.info.cpu_id, "GenuineIntel,6,85,4");
	check_eq(scan.info.events.regs_user, 0x181);
	tv_scan_strip(&scan, scan.rows[1], cells, 10);
	check(!memcmp(cells, (u16[10]){ 1 << TV_MARK_THROTTLE, [9] = 1 << TV_MARK_LOST_RECORDS },
		      sizeof(cells)));
}

static void test_no_findings(void)
{
	begin(4, false);
	PUT_RECORD(m, PERF_RECORD_LOST_SAMPLES, 1 << 15, 0, 100);
	PUT_RECORD(m, PERF_RECORD_AUX, 0, 0, 0, 4096, PERF_AUX_FLAG_OVERWRITE);
	put_trace(m, 0, 0, "Arm SPE is not decoded", 22, 0x100);
	put_header(m, 99, 0, 8); /* a type that is yet to come */
	put_header(m, 32769, 1, 8); /* one of simpleperf's, of 65544 bytes */
	fwrite(trace, 1, 65536, m->out);
	check_eq(finish(), TV_CLEAN);
	check(!scan.decoder);
	check_str(scan.aux_format->name, "Arm SPE");
}

static void test_counts_do_not_wrap(void)
{
	begin(0, false);
	PUT_RECORD(m, PERF_RECORD_LOST, 0, 0, MAKER_ID, 1ULL << 63);
	PUT_RECORD(m, PERF_RECORD_LOST, 0, 1, MAKER_ID, 1ULL << 63);
	check_eq(finish(), TV_LOSSY);
}

static void test_packets_across_records(void)
{
	size_t fed[2] = {};

	begin(1, false);
	while (fed[0] < TRACE_SIZE || fed[1] < TRACE_SIZE) {
		const u32 cpu = random_below(&seed, 2);
		size_t size = 1 + random_below(&seed, 2 << random_below(&seed, 15));

		size = MIN(size, TRACE_SIZE - fed[cpu]);
		if (fed[cpu] + size > TRACE_SIZE - 16) /* so that the last record has no padding */
			size = fed[cpu] % 8 ? 8 - fed[cpu] % 8 : TRACE_SIZE - fed[cpu];
		put_trace(m, cpu, fed[cpu], trace + fed[cpu], size, 0);
		fed[cpu] += size;
	}
	check_eq(finish(), TV_CLEAN);
	CHECK_PARTS(0, TRACE_SIZE, 0, TRACE_SIZE);
}

static void test_padding_spoils_no_packet(void)
{
	begin(1, false);
	put_trace(m, 0, 0, "\2\202\2\202\2\202\2\202\2\202\2\202\2\202\2\202\2\43\4\2", 20, 0);
	check_eq(finish(), TV_CLEAN);
	check_eq(scan.trace.bytes_cut, 1);
}

static void test_truncation_in_a_packet(void)
{
	const size_t cut = psb_after(20000) + 6, restart = psb_after(90000);

	begin(1, false);
	put_trace(m, 0, 0, trace, cut, PERF_AUX_FLAG_TRUNCATED);
	put_trace(m, 0, cut, trace + restart, 8000, PERF_AUX_FLAG_TRUNCATED);
	put_trace(m, 0, cut + 8000, trace + restart + 8000, 8000, 0);
	check_eq(finish(), TV_LOSSY);
	CHECK_PARTS(0, cut, restart, restart + 16000);
}

static void test_missing_data(void)
{
	begin(1, false);
	put_trace(m, 0, 0, trace, 40000, 0);
	PUT_RECORD(m, PERF_RECORD_AUX, 0, 0, 40000, 3, 0);
	put_trace(m, 0, 40003, trace + 40003, 40000, 0);
	put_auxtrace(m, 1, 0, trace, 8000); /* no surplus makes up for it */
	check_eq(finish(), TV_LOSSY);
	check_eq(scan.total.aux_missing, 3);
	CHECK_PARTS(0, 40000, 40003, 80003, 0, 8000);
}

/* Snapshots of a ring: one that overlaps, one with nothing new, and one a whole turn later. */
static void test_snapshots(void)
{
	static const size_t heads[] = { 20003, 40001, 70000, 70000, 140000 };
	const size_t ring = 32768;

	begin(1, true);
	for (size_t i = 0; i < ARRAY_SIZE(heads); i++) {
		const size_t size = MIN(heads[i], ring), start = heads[i] - size;

		put_auxtrace(m, 0, start % ring, trace + start, size);
	}
	check_eq(finish(), TV_CLEAN);
	CHECK_PARTS(0, 70000, 140000 - ring, 140000);
}

static void test_findings_are_located(void)
{
	begin(1, false);
	put_trace(m, 3, 4096, tv_pt_psb, 16, 0);
	put_trace(m, 3, 4112, "\x19\x21\x43\0\0\0\0\0\2", 9, 0);
	put_trace(m, 3, 4121, "\xf3\x05", 2, 0);
	check_eq(finish(), TV_DAMAGED);
	check(scan.nr_findings == 2 && scan.findings[0].stream.cpu == 3);
	check(scan.findings[0].offset == 4120 && scan.findings[0].cause == TV_CAUSE_OVERFLOW);
	check(scan.findings[1].offset == 4122 && scan.findings[1].stamp == 0x4321);
}

/* @copies of @records in one frame that never ends, cut into records of both compressed types. */
static void put_compressed(const void *records, size_t size, unsigned int copies)
{
	ZSTD_CCtx *zstd = ZSTD_createCCtx();

	while (copies--) {
		ZSTD_inBuffer in = { records, size, 0 };
		size_t left;

		do {
			u8 data[1000] = {};
			ZSTD_outBuffer out = { data, 1 + random_below(&seed, 990), 0 };
			const bool padded = random_below(&seed, 2);
			size_t stored;

			left = ZSTD_compressStream2(zstd, &out, &in, ZSTD_e_flush);
			stored = padded ? roundup(out.pos, 8) : out.pos;
			put_header(m, padded ? 83 : 81, 0, 8 + 8 * padded + stored);
			put(m, out.pos, 8 * padded);
			fwrite(data, 1, stored, m->out);
			if (size < 1 << 20)
				put_round(m);
		} while (left);
	}
	ZSTD_freeCCtx(zstd);
}

static void test_compression(void)
{
	struct perf_maker inner = style;

	inner.out = open_memstream(&inner.bytes, &inner.size);
	for (int i = 0; i < 5000; i++)
		put_sample(&inner, 1, random_next(&seed));
	fclose(inner.out);

	begin(0, false);
	put_compressed(inner.bytes, inner.size, 2);
	check_eq(finish(), TV_CLEAN);
	check_eq(scan.total.samples, 10000);

	begin(0, false);
	put_compressed(inner.bytes, inner.size - 1, 1);
	check_eq(finish(), TV_DAMAGED);
	check_eq(scan.total.samples, 4999);
	free(inner.bytes);
}

static void test_bomb(void)
{
	struct perf_maker inner = style;

	inner.out = open_memstream(&inner.bytes, &inner.size);
	for (int i = 0; i < 1 << 17; i++)
		put_round(&inner);
	fclose(inner.out);
	begin(0, false);
	put_compressed(inner.bytes, inner.size, 20);
	end_perf(m);
	check(try_scan(m->size) && strstr(err.text, "compression bomb"));
	free(inner.bytes);
}

static void make_small(void)
{
	begin(1, false);
	put_sample(m, 0, 1);
	put_trace(m, 0, 0, trace, 64, 0);
	check_eq(finish(), TV_CLEAN);
}

/* Only a pipe that ends between two records cannot show that it was cut. */
static void test_every_cut(void)
{
	unsigned int nr_unseen = 0;

	make_small();
	for (size_t size = 8; size < m->size; size++) {
		check(!try_scan(size));
		if (scan.verdict != TV_DAMAGED)
			nr_unseen++;
		else
			check_eq(scan.info.damage.offset, size);
	}
	check_eq(nr_unseen, m->is_pipe ? 7 : 0);
}

static void test_lying_sizes(void)
{
	static const u64 lies[] = { 0, 7, 1 << 20, 1ULL << 63, -8, -1 };

	for (size_t i = 0; i < ARRAY_SIZE(lies); i++) {
		begin(1, false);
		put_sample(m, 0, 1);
		if (lies[i] < 8) {
			put_header(m, PERF_RECORD_SAMPLE, 0, lies[i]);
		} else {
			put_header(m, 71, 0, 48);
			PUT(m, lies[i], 0, 0, 0, 0);
		}
		check_eq(finish(), TV_DAMAGED);
		check(scan.total.samples == 1 && scan.info.damage.offset);
	}
}

static void test_killed_recorder(void)
{
	make_small();
	if (m->is_pipe)
		return;
	memset(m->bytes + 48, 0, 8);
	check(!try_scan(m->size - 3 * (16 + 36)) && scan.verdict == TV_DAMAGED);
	check(strstr(scan.info.damage.text, "killed"));
	CHECK_PARTS(0, 64);
}

static void run_tests(void)
{
	test_counts_by_cpu();
	test_no_findings();
	test_counts_do_not_wrap();
	test_packets_across_records();
	test_padding_spoils_no_packet();
	test_truncation_in_a_packet();
	test_missing_data();
	test_snapshots();
	test_findings_are_located();
	test_compression();
	test_every_cut();
	test_lying_sizes();
	test_killed_recorder();
}

int main(void)
{
	for_each_variant(run_tests);
	test_bomb();
	return 0;
}
