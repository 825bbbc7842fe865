// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Prints the metrics of a seeded random host, for promtool and tests/prometheus.bats to judge. */
#include <tracevet/codes.h>

#include "check.h"
#include "lib/counters/prometheus.h"

static void random_name(char *name, size_t size, u64 *seed)
{
	static const char odd[] = "\"\\\n\r\t {}=,#\x1b\x7f\xc3\xa9\xff\xe2\x80x";
	const size_t len = 1 + random_below(seed, size - 1);

	for (size_t i = 0; i < len; i++)
		name[i] = odd[random_below(seed, sizeof(odd) - 1)];
	name[len] = '\0';
}

static void add_random_row(struct tv_counters *set, u64 *seed)
{
	const enum tv_domain domain = random_below(seed, TV_NR_DOMAINS);
	struct tv_counter *row = tv_counters_add(set, domain, random_below(seed, 12));

	check(row);
	if (domain == TV_DOMAIN_PERF)
		random_name(row->pmu, 3, seed);
	random_name(row->program, random_below(seed, 2) ? 3 : sizeof(row->program), seed);
	row->count = random_below(seed, 1000);
	row->last = 1700000000 + random_below(seed, 1000);
}

int main(int argc, char **argv)
{
	struct tv_counters set = { .producer = "module" };
	u64 seed;

	check(argc == 2);
	seed = strtoull(argv[1], NULL, 10);
	for (enum tv_source_id id = 0; id < TV_NR_SOURCES; id++) {
		char reason[sizeof(set.sources[0].reason)];

		random_name(reason, sizeof(reason), &seed);
		tv_counters_add_source(&set, tv_source_name(id), "ftrace",
				       random_below(&seed, 3) ? NULL : reason);
	}
	for (u64 rows = random_below(&seed, 500); rows; rows--)
		add_random_row(&set, &seed);
	tv_counters_merge(&set);
	tv_prometheus_write(stdout, &set);
	tv_counters_free(&set);
	return 0;
}
