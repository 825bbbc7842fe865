// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Each way in which a recording can fail to be clean, beside the healthy one that is most like it. */
#include "scan_rig.h"

#define PT 1
#define CORESIGHT 3
#define SPE 4
#define TRUNCATED PERF_AUX_FLAG_TRUNCATED
#define PSB_AND_END "\2\202\2\202\2\202\2\202\2\202\2\202\2\202\2\202\2\43"
#define UNKNOWN TV_SHARE_UNKNOWN

static u64 seed = 1;
static u8 copy[TRACE_SIZE];

/* The verdict, each cause with its count, and the subjects of the notes. */
static const char *result(void)
{
	const struct tv_notes *const notes[] = { &scan.warnings, &scan.unchecked };
	static char text[512];
	char *end = stpcpy(text, tv_verdict_name(finish()));

	tv_for_each_cause(cause, &scan.causes)
		end += sprintf(end, " %s=%llu", cause->name, cause->count);
	for (size_t list = 0; list < ARRAY_SIZE(notes); list++) {
		for (unsigned int i = 0; i < notes[list]->count; i++) {
			const char *subject = notes[list]->note[i].subject;

			if (strcmp(subject, "code") != 0 && strcmp(subject, "end") != 0)
				end += sprintf(end, " [%s]", subject);
		}
	}
	return text;
}

static bool loss_is(double share)
{
	return scan.loss > share - 1e-9 && scan.loss < share + 1e-9;
}

static bool passes(const char *max_loss, const char *ignored)
{
	struct tv_tolerance tolerance = {};

	check(!max_loss || !tv_tolerate_share(&tolerance, max_loss, &err));
	check(!ignored || !tv_tolerate_names(&tolerance, ignored, &err));
	return !tv_causes_objection(&scan.causes, &tolerance);
}

static void put_samples(unsigned int count)
{
	while (count--)
		put_sample(m, 0, count);
}

static void put_closing_count(u64 lost)
{
	put_header(m, PERF_RECORD_LOST_SAMPLES, 0, 48);
	PUT(m, lost, 0, 0, 0, MAKER_ID);
}

static void randomise(u8 *bytes, size_t size)
{
	while (size--)
		bytes[size] = random_next(&seed);
}

static void test_empty(void)
{
	for (u32 type = PT; type <= SPE; type++) {
		begin(type, false);
		PUT_RECORD(m, PERF_RECORD_AUX, 0, 0, 0, 0, 0);
		put_samples(5); /* of another event */
		check_str(result(), "empty no_trace=1");
		check(!passes("100%", NULL));
	}
	begin(SPE, false);
	put_trace(m, 0, 0, (u8[4096]){}, 4096, 0);
	check_str(result(), "empty no_trace=1");

	begin(PT, true);
	PUT_RECORD(m, PERF_RECORD_AUX, 0, 0, 0, 4096, PERF_AUX_FLAG_OVERWRITE);
	check_str(result(), "empty no_trace=1 [between snapshots]");
	check(strstr(scan.causes.cause[0].advice, "SIGUSR2"));

	begin(0, false);
	PUT_RECORD(m, PERF_RECORD_SWITCH_CPU_WIDE, 0, 0, 0);
	check_str(result(), "empty no_samples=1");

	begin_with((struct perf_maker){ .config = PERF_COUNT_SW_DUMMY }, PERF_TYPE_SOFTWARE);
	put_round(m);
	check_str(result(), "empty no_samples=1");
	begin_with((struct perf_maker){ .config = PERF_COUNT_SW_DUMMY }, PERF_TYPE_SOFTWARE);
	PUT_RECORD(m, PERF_RECORD_SWITCH_CPU_WIDE, 0, 0, 0);
	check_str(result(), "clean");

	begin(0, false);
	put_closing_count(9);
	check_str(result(), "lossy lost_records=9 no_samples=1");
	check(loss_is(1) && !passes("100%", "lost_records"));
}

/* As when an address filter matches nothing. */
static void test_trace_without_branches(void)
{
	for (u64 branch = 0; branch < 2; branch++) {
		begin_with((struct perf_maker){ .config = 1 | branch << 13 }, MAKER_PT_PMU);
		put_auxtrace_info(m, PT, false);
		put_trace(m, 0, 0, PSB_AND_END "\x59\1\x59\2", 22, 0);
		check_str(result(), branch ? "empty no_trace=1" : "clean [no branches]");
	}
}

/* The second of two CPUs has @lead random bytes, and then @size of trace. */
static const char *result_of_lead(bool snapshot, bool started, u64 offset, size_t lead, size_t size)
{
	begin(PT, snapshot);
	put_auxtrace(m, 0, 0, trace, 4096);
	randomise(copy, lead);
	memcpy(copy + lead, trace, size);
	if (started)
		PUT_RECORD(m, PERF_RECORD_ITRACE_START, 0, 1, 0);
	put_auxtrace(m, 1, offset, copy, lead + size);
	return result();
}

static void test_bytes_before_psb(void)
{
	check_str(result_of_lead(false, false, 0, 4096, 0), "damaged no_psb=1");
	check_str(result_of_lead(false, true, 0, 4096, 50000), "damaged no_psb=1");
	check_str(result_of_lead(false, false, 1 << 20, 100000, 50000), "damaged no_psb=1");
	check_str(result_of_lead(true, false, 0, 100000, 0),
		  "damaged no_psb=1 [between snapshots]");

	/* The later files of --switch-output, and snapshots, begin anywhere. */
	check_str(result_of_lead(false, true, 1 << 20, 20000, 50000), "clean [start]");
	check_str(result_of_lead(false, false, 1 << 20, 4096, 0), "clean [start]");
	check_str(result_of_lead(true, true, 0, 100000, 50000),
		  "clean [start] [between snapshots]");

	begin(PT, true);
	put_auxtrace(m, 0, 0, trace + 100, 4096);
	check_str(result(), "empty no_trace=1 [start] [between snapshots]");
}

static enum tv_verdict verdict_with_zeros(size_t at, size_t nr_zeros)
{
	memset((u8 *)memcpy(copy, trace, 65536) + at, 0, nr_zeros);
	begin(PT, false);
	for (size_t offset = 0; offset < 65536; offset += 2048)
		put_trace(m, 0, offset, copy + offset, 2048, 0);
	return finish();
}

static void test_zeros(void)
{
	for (size_t at = 0; at < 65536; at += 4096)
		check_eq(verdict_with_zeros(at, 4096), TV_DAMAGED);
	check_eq(verdict_with_zeros(0, 65536), TV_DAMAGED);
	check(scan.causes.count == 1 && scan.causes.cause[0].kind == TV_CAUSE_ZERO_RUN);
	/* What the driver clears on Broadwell. */
	check_eq(verdict_with_zeros(psb_after(20000) - 540, 540), TV_CLEAN);
}

static void test_psb_needs_its_end(void)
{
	begin(PT, false);
	put_trace(m, 0, 0, trace, psb_after(1) + 16, 0);
	put_trace(m, 0, psb_after(1) + 16, "\4\4", 2, 0);
	check_str(result(), "damaged no_psbend=1");

	begin(PT, false);
	put_trace(m, 0, 0, trace, psb_after(1) + 16, 0);
	check_str(result(), "clean");

	begin(PT, false);
	put_trace(m, 0, 0, trace, psb_after(1) + 16, TRUNCATED);
	put_trace(m, 0, psb_after(1) + 16, "\4\4", 2, 0);
	check_str(result(), "lossy aux_truncated=1");
}

static void test_gap_that_nothing_announced(void)
{
	begin(PT, false);
	put_auxtrace(m, 0, 0, trace, 8000);
	put_auxtrace(m, 0, psb_after(30000), trace + psb_after(30000), 8000);
	check(finish() == TV_LOSSY && scan.total.aux_missing == psb_after(30000) - 8000);
}

static void test_decoder_errors(void)
{
	static const u32 codes[] = { 8, 7, 7, 500 };

	begin(0, false);
	put_samples(1);
	for (size_t i = 0; i < ARRAY_SIZE(codes); i++) {
		const u32 fields[] = { 1, codes[i], 0, MAKER_TID, MAKER_TID, 1 };

		put_header(m, 72, 0, 56);
		for (size_t field = 0; field < ARRAY_SIZE(fields); field++)
			put(m, fields[field], 4);
		PUT(m, 0, m->time, 0);
	}
	check_str(result(), "lossy itrace=1 ovr=2 lost=1");
	check(loss_is(UNKNOWN) && !passes("100%", "ovr,lost") && passes(NULL, "itrace"));
}

static void test_simpleperf(void)
{
	begin_with((struct perf_maker){ .record_stat = "kernelspace_lost_records=30,"
						       "userspace_lost_samples=15,"
						       "userspace_lost_non_samples=5,"
						       "userspace_cut_stack_samples=0" },
		   PERF_TYPE_SOFTWARE);
	put_samples(50);
	PUT_RECORD(m, PERF_RECORD_LOST, 0, 0, MAKER_ID, 30);
	check_str(result(), "lossy lost_records=30 lost_samples=20");
	check(loss_is(0.5));

	begin_with((struct perf_maker){ .record_stat = "userspace_truncated_stack_samples=2" },
		   PERF_TYPE_SOFTWARE);
	put_samples(50);
	check_str(result(), "lossy cut_stacks=2");

	/* Tracing data inside its record, as older releases put it, and after it, as perf does. */
	for (unsigned int inside = 0; inside < 2; inside++) {
		begin(0, false);
		put_header(m, 66, 0, inside ? 12 + 64 : 16);
		put(m, inside ? 50 : 64, 4);
		fwrite(trace, 1, inside ? 64 : 68, m->out);
		put_samples(3);
		check(!strcmp(result(), "clean") && scan.total.samples == 3);
	}
}

static void begin_command(u64 flags)
{
	begin_with((struct perf_maker){ .flags = flags }, PERF_TYPE_SOFTWARE);
	PUT_RECORD(m, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, 0, 0x700000007, 'j');
	put_samples(9);
}

static void test_command_must_end(void)
{
	const char *const cut = style.is_pipe ? "damaged bad_file=1 [past the damage]" : "clean";

	begin_command(MAKER_COMMAND);
	PUT_RECORD(m, PERF_RECORD_EXIT, 0, 0, 0x800000008, 0x800000008, 0);
	check_str(result(), cut);

	begin_command(MAKER_COMMAND);
	PUT_RECORD(m, PERF_RECORD_EXIT, 0, 0, 0x700000007, 0x700000007, 0);
	check(!strcmp(result(), "clean") && !scan.unchecked.count);

	/* The ring had no room for the EXIT. */
	begin_command(MAKER_COMMAND);
	put_closing_count(1);
	check_str(result(), "lossy lost_records=1");

	/* perf did not start the command. */
	begin_command(0);
	check(!strcmp(result(), "clean") && scan.unchecked.count == style.is_pipe);
}

static void test_what_perf_warns_of(void)
{
	begin(0, false);
	PUT_RECORD(m, PERF_RECORD_MMAP2, PERF_RECORD_MISC_PROC_MAP_PARSE_TIMEOUT, 0, 0);
	PUT_RECORD(m, 50, 0, 0, 0);
	put_samples(1);
	check_str(result(), "clean [map timeout] [unknown records]");

	/* perf sorts what comes one round late, but not two. */
	for (unsigned int nr_rounds = 1; nr_rounds <= 2; nr_rounds++) {
		begin(0, false);
		put_samples(5);
		for (unsigned int i = 0; i < nr_rounds; i++)
			put_round(m);
		m->time -= 3000;
		put_samples(1);
		check_str(result(), nr_rounds == 1 ? "clean" : "clean [out of order]");
	}

	begin(0, false);
	put_samples(1);
	put_header(m, PERF_RECORD_SAMPLE, 0, 16);
	PUT(m, MAKER_ID);
	check_str(result(), "damaged bad_samples=1");
}

/* Only a pipe can be given a second event afterwards. */
static void test_sample_of_no_event(void)
{
	for (u64 id = MAKER_ID + 1; id <= MAKER_ID + 2 && style.is_pipe; id++) {
		begin(0, false);
		put_header(m, 64, 0, 8 + MAKER_ATTR_SIZE + 8);
		put_attr(m, PERF_TYPE_SOFTWARE);
		PUT(m, MAKER_ID + 1);
		put_header(m, PERF_RECORD_SAMPLE, 0, 56);
		PUT(m, id, 0, 0, 1, 0, 0);
		check_str(result(), id == MAKER_ID + 1 ? "clean" : "damaged bad_samples=1");
	}
}

static void test_overwrite_ring(void)
{
	begin_command(MAKER_COMMAND | MAKER_OVERWRITE);
	check_str(result(), "clean [overwrite ring]");

	begin_command(MAKER_OVERWRITE);
	PUT_RECORD(m, PERF_RECORD_LOST, 0, 0, MAKER_ID, 4);
	put_closing_count(4);
	check_str(result(), "clean [paused ring] [overwrite ring]");
}

static void test_flags_follow_the_pmu(void)
{
	begin(CORESIGHT, false);
	put_trace(m, 0, 0, trace, 64, PERF_AUX_FLAG_COLLISION | 0x100);
	check_str(result(), "clean [payload] [TRBE wraps]");
	check_eq(scan.total.perf[TV_PERF_AUX_COLLISION], 1);

	begin(SPE, false);
	put_trace(m, 0, 0, trace, 64, PERF_AUX_FLAG_COLLISION);
	check_str(result(), "lossy aux_collision=1 [payload]");

	/* TRBE stops when it is full, and the other sinks overwrite. */
	for (u64 unframed = 0; unframed <= 0x100; unframed += 0x100) {
		begin(CORESIGHT, false);
		put_trace(m, 0, 0, trace, 64, unframed);
		put_trace(m, 0, 64, trace, 64, unframed | TRUNCATED);
		put_trace(m, 0, 128, trace, 64, unframed);
		check(finish() == TV_LOSSY && loss_is(unframed ? 0.5 : UNKNOWN));
	}
}

static void test_share_of_samples(void)
{
	begin(0, false);
	put_samples(970);
	PUT_RECORD(m, PERF_RECORD_LOST, 0, 0, MAKER_ID, 20);
	PUT_RECORD(m, PERF_RECORD_LOST_SAMPLES, 0, 0, 1);
	put_closing_count(29);
	check_str(result(), "lossy lost_records=29 lost_samples=1");
	check(loss_is(0.03) && passes("3%", NULL) && !passes("2.99%", NULL));
	check(!passes(NULL, NULL) && !passes("0", NULL) && !passes(NULL, "lost_records"));
	check(passes("0.1%", "LOST_RECORDS") && passes(NULL, "lost_records,lost_samples"));

	begin(0, false);
	put_samples(99);
	PUT_RECORD(m, PERF_RECORD_LOST, 0, 0, MAKER_ID, 1);
	PUT_RECORD(m, PERF_RECORD_THROTTLE, 0, 0, 0, MAKER_ID, 0);
	check_str(result(), "lossy lost_records=1 throttle=1");
	check(loss_is(0.01) && !passes("100%", NULL) && passes("1%", "throttle"));
}

/* CPU 0 traces for 100 µs, and is off from 10 until @back. CPU 1 loses nothing. */
static void make_stop(u64 back)
{
	const u64 start = m->time;

	put_trace(m, 1, 0, trace, 64, 0);
	m->time = start + 10000;
	put_trace(m, 0, 0, trace, 64, TRUNCATED);
	PUT_RECORD(m, PERF_RECORD_AUX, 0, 0, 64, 0, TRUNCATED);
	m->time = start + 1000 * back;
	if (back)
		put_trace(m, 0, 64, trace, 64, 0);
	m->time = start + 100000;
	PUT_RECORD(m, PERF_RECORD_EXIT, 0, 1, 0, 0, 0);
}

static void test_share_of_time(void)
{
	begin(PT, false);
	make_stop(15);
	check_str(result(), "lossy aux_truncated=2");
	check(loss_is(0.05) && passes("5%", NULL) && !passes("4%", NULL));

	begin(PT, false);
	make_stop(0);
	check(finish() == TV_LOSSY && loss_is(0.9));

	begin(PT, false);
	put_trace(m, 0, 0, trace, 64, 0);
	put_trace(m, 0, 64, trace + 64, 64, TRUNCATED);
	check(finish() == TV_LOSSY && loss_is(UNKNOWN) && !passes("100%", NULL));

	begin(PT, false);
	make_stop(15);
	put_trace(m, 2, 0, PSB_AND_END "\2\xf3", 20, 0);
	check(finish() == TV_LOSSY && loss_is(UNKNOWN) && passes("5%", "ovf"));

	/* The AUX record that the ring lost could have been a truncated one. */
	begin(PT, false);
	put_samples(99);
	put_auxtrace(m, 0, 0, trace, 4096);
	PUT_RECORD(m, PERF_RECORD_LOST, 0, 0, MAKER_ID, 1);
	check(finish() == TV_LOSSY && loss_is(UNKNOWN));
}

static void test_overflows_without_time(void)
{
	u16 cells[20];

	memcpy(memset(copy, 4, 40000), PSB_AND_END, sizeof(PSB_AND_END));
	for (size_t at = 1000; at < 40000; at += 2000)
		memcpy(copy + at, "\2\xf3", 3);
	begin(PT, false);
	put_samples(2);
	put_trace(m, 0, 0, copy, 40000, 0);
	check_str(result(), "lossy ovf=20");
	tv_scan_strip(&scan, scan.rows[0], cells, ARRAY_SIZE(cells));
	for (size_t i = 0; i < ARRAY_SIZE(cells); i++)
		check_eq(cells[i], 1 << TV_MARK_OVERFLOW);
}

static void test_surplus(void)
{
	for (int junk = 0; junk < 2; junk++) {
		begin(0, false);
		put_samples(1);
		end_perf(m);
		m->bytes = reallocarray(m->bytes, 2, m->size);
		memcpy(m->bytes + m->size, junk ? (char *)memset(copy, 0, m->size) : m->bytes,
		       m->size);
		check(!try_scan(2 * m->size));
		if (junk && !style.is_pipe)
			check(scan.verdict == TV_CLEAN && scan.unchecked.count == 1);
		else
			check(junk ? scan.verdict == TV_DAMAGED :
				     !!strstr(scan.info.damage.text, "second"));
	}
}

static void run_tests(void)
{
	test_empty();
	test_trace_without_branches();
	test_bytes_before_psb();
	test_zeros();
	test_psb_needs_its_end();
	test_gap_that_nothing_announced();
	test_decoder_errors();
	test_simpleperf();
	test_command_must_end();
	test_what_perf_warns_of();
	test_sample_of_no_event();
	test_overwrite_ring();
	test_flags_follow_the_pmu();
	test_share_of_samples();
	test_share_of_time();
	test_overflows_without_time();
	test_surplus();
}

int main(void)
{
	for_each_variant(run_tests);
	return 0;
}
