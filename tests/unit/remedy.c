// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The advice and the next command, from command lines as people write them. */
#include "scan_rig.h"

#define SAMPLE_SIZE 56

static void lose(struct perf_maker settings, unsigned int nr_bursts, u64 burst)
{
	begin_with(settings, PERF_TYPE_SOFTWARE);
	for (unsigned int i = 0; i < nr_bursts; i++) {
		for (int sample = 0; sample < 100; sample++)
			put_sample(m, 0, 0);
		PUT_RECORD(m, PERF_RECORD_LOST, 0, 0, MAKER_ID, burst);
	}
	check_eq(finish(), TV_LOSSY);
}

static bool advises(const char *text)
{
	return strstr(scan.causes.cause[0].advice, text);
}

/* With so small a burst, the ring that was used decides the next. */
static void test_command_lines(void)
{
	static const char *const cases[][2] = {
		{ "/usr/bin/perf|record|job", "perf record -m 2M job" },
		{ "perf|record|-m|2048|job", "perf record -m 32M job" },
		{ "perf|record|-agm8|-o|-m|job", "perf record -agm128K -o -m job" },
		{ "perf|record|--mmap-pages=3M", "perf record --mmap-pages=16M" },
		{ "perf|record|--mmap-p|1|-m|64K", "perf record --mmap-p 256K -m 256K" },
		{ "perf|record|-e|x|job|-m|1", "perf record -m 2M -e x job -m 1" },
		{ "perf|record|--call-graph|fp|-m|1|--|-m",
		  "perf record --call-graph fp -m 16K -- -m" },
		{ "perf|record|--switch-output|job|-m1",
		  "perf record -m 2M --switch-output job -m1" },
		{ "perf|record|-Sm|--data|-m1", "perf record -Sm --data -m16K" },
		{ "perf|sched|record|job", "perf sched record -m 16M job" },
		{ "perf|record|sh||a b'$c\n\xff\xc3\xa9",
		  "perf record -m 2M sh '' 'a b'\\''$c'$'\\x0a'''$'\\xff''\xc3\xa9'" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		lose((struct perf_maker){ .command = cases[i][0] }, 1, 1);
		check_str(scan.next_command, cases[i][1]);
	}
	lose((struct perf_maker){ .command = "perf|inject|-b" }, 1, 1);
	check(!scan.next_command && advises("default size") && advises("perf record -m 2M"));
	lose((struct perf_maker){ .command = "simpleperf|record", .record_stat = "" }, 1, 1);
	check(!scan.next_command && advises("simpleperf record -m 4096"));
	lose((struct perf_maker){ .command = "simpleperf|record|-m|8192", .record_stat = "" }, 1,
	     1);
	check(advises("simpleperf record -m 32768"));
}

static void test_ring_holds_the_burst(void)
{
	lose((struct perf_maker){ .command = "perf|record|-m1" }, 1, (3 << 20) / SAMPLE_SIZE);
	check_str(scan.next_command, "perf record -m8M");
	check_str(scan.next_sysctl, "sudo sysctl kernel.perf_event_mlock_kb=8196");
	lose((struct perf_maker){ .command = "perf|record|-m1" }, 100, 100);
	check_str(scan.next_command, "perf record -m32K");
	check_str(scan.next_sysctl, "");
}

static void test_no_ring_would_help(void)
{
	lose((struct perf_maker){ .command = "perf|record|-m16M|-F8000",
				  .rate = 8000,
				  .flags = MAKER_FREQ },
	     50, 100);
	check(advises("No larger ring"));
	check_str(scan.next_command, "perf record -m16M -F2000");
	lose((struct perf_maker){ .command = "perf|record|-m256M", .rate = 10 }, 1, 300);
	check_str(scan.next_command, "perf record -c 80 -m256M");
}

/* 64 KiB come in 1 µs, and then tracing is off for 100. */
static void truncate_with(const char *command, u32 type, size_t size)
{
	begin_with((struct perf_maker){ .command = command }, MAKER_PT_PMU);
	put_auxtrace_info(m, type, false);
	PUT_RECORD(m, PERF_RECORD_ITRACE_START, 0, 0, 0);
	put_trace(m, 0, 0, trace, size, PERF_AUX_FLAG_TRUNCATED);
	m->time += 99000;
	PUT_RECORD(m, PERF_RECORD_EXIT, 0, 0, 0, 0, 0);
	check_eq(finish(), TV_LOSSY);
}

static void test_aux_buffer(void)
{
	truncate_with("perf|record|-m|64,16|job", 1, 65536);
	check_str(scan.next_command, "perf record -m 256K,16M job");
	check_str(scan.next_sysctl, "sudo sysctl kernel.perf_event_mlock_kb=16644");
	truncate_with("perf|record|-m,64K", 1, 65536);
	check_str(scan.next_command, "perf record -m512K,16M");
	truncate_with("perf|record|-m,256M", 1, 65536);
	check(!scan.next_command && advises("No larger one"));
	truncate_with("perf|record", 3, 0);
	check(!scan.next_command && advises("holds the sink"));
}

static void run_tests(void)
{
	test_command_lines();
	test_ring_holds_the_burst();
	test_no_ring_would_help();
	test_aux_buffer();
}

int main(void)
{
	for_each_variant(run_tests);
	return 0;
}
