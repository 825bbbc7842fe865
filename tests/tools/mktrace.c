// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Usage: mktrace KIND BYTES [SEED]	raw Intel PT of a kind in pt_maker.h
 *        mktrace samples BYTES		a perf.data of samples
 *        mktrace lossy BYTES		the same with loss, and with its command line
 *        mktrace file|pipe RECORD_BYTES TRACE...	a perf.data with a raw TRACE on each CPU
 */
#include <sys/param.h>

#include "../unit/perf_maker.h"
#include "../unit/pt_maker.h"

#define MAX_TRACES 64

static void put_samples(struct perf_maker *m, size_t size)
{
	u64 seed = 1;

	begin_perf(m, PERF_TYPE_SOFTWARE);
	for (size_t i = 0; i < size / 56; i++) {
		put_sample(m, i / 500 % 8, random_next(&seed) >> 20);
		if (i % 4000 == 3999)
			put_round(m);
	}
}

/* Records are of up to twice the mean size, and end anywhere in a packet. */
static void put_traces(struct perf_maker *m, size_t mean_size, char **paths, int nr_paths)
{
	u8 *piece = malloc(2 * mean_size);
	FILE *traces[MAX_TRACES];
	u64 seed = 1;

	check(nr_paths <= MAX_TRACES);
	begin_perf(m, MAKER_PT_PMU);
	put_auxtrace_info(m, 1, false);
	for (int cpu = 0; cpu < nr_paths; cpu++) {
		traces[cpu] = fopen(paths[cpu], "r");
		check_that(traces[cpu], "%s: %m", paths[cpu]);
	}
	for (bool more = true; more;) {
		more = false;
		for (int cpu = 0; cpu < nr_paths; cpu++) {
			const long offset = ftell(traces[cpu]);
			const size_t size = fread(piece, 1, 1 + random_below(&seed, 2 * mean_size),
						  traces[cpu]);

			if (size)
				put_trace(m, cpu, offset, piece, size, 0);
			more |= size > 0;
		}
	}
	free(piece);
}

int main(int argc, char **argv)
{
	struct perf_maker m = {};
	size_t size;

	check(argc >= 3);
	size = strtoull(argv[2], NULL, 0);
	m.is_pipe = !strcmp(argv[1], "pipe");
	if (!strcmp(argv[1], "samples")) {
		put_samples(&m, size);
	} else if (!strcmp(argv[1], "lossy")) {
		m.command = "perf|record|-gm|8|--call-graph=fp|job|a'b";
		put_samples(&m, size);
		PUT_RECORD(&m, PERF_RECORD_LOST, 0, 0, MAKER_ID, 100);
		PUT_RECORD(&m, PERF_RECORD_AUX, 0, 0, 0, 0, PERF_AUX_FLAG_TRUNCATED);
	} else if (m.is_pipe || !strcmp(argv[1], "file")) {
		put_traces(&m, size, argv + 3, argc - 3);
	} else {
		m.bytes = (char *)make_pt(argv[1], size, argc > 3 ? strtoull(argv[3], NULL, 0) : 1);
		m.size = size;
	}
	if (m.out)
		end_perf(&m);
	check(fwrite(m.bytes, 1, m.size, stdout) == m.size && !fflush(stdout));
	free(m.bytes);
	return 0;
}
