// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Seeded properties of the text that carries counters. */
#include <ctype.h>

#include <tracevet/report.h>

#include "check.h"
#include "lib/base/escape.h"
#include "lib/counters/snapshot.h"

#define ROUNDS 300

static u64 seed = 1;

static void random_text(char *buf, size_t size)
{
	static const char awkward[] = "\"\\ =\t\r\n#x\xc2\xa0";
	const size_t len = random_below(&seed, size);

	for (size_t i = 0; i < len; i++) {
		if (random_below(&seed, 2))
			buf[i] = awkward[random_below(&seed, sizeof(awkward) - 1)];
		else
			buf[i] = (char)(1 + random_below(&seed, 255));
	}
	buf[len] = '\0';
}

static void add_random_rows(struct tv_counters *set)
{
	for (u64 n = 1 + random_below(&seed, 20); n; n--) {
		struct tv_counter *row = tv_counters_add(set, random_below(&seed, TV_NR_DOMAINS),
							 random_below(&seed, 12));

		check(row);
		random_text(row->pmu, random_below(&seed, 2) ? sizeof(row->pmu) : 1);
		random_text(row->program, random_below(&seed, 2) ? sizeof(row->program) : 1);
		row->count = random_next(&seed) >> 8;
	}
	tv_counters_merge(set);
}

static int read_back(struct tv_counters *set, const char *bytes, size_t size)
{
	struct tv_error err;
	struct tv_text text;
	int ret;

	check(!tv_text_copy(&text, bytes, size, "test", &err));
	ret = tv_snapshot_read(set, &text, TV_VIEW_PROGRAM, &err);
	tv_text_free(&text);
	return ret;
}

/* What is written reads back whole, and no part of it does. */
static void snapshot_round_trip(void)
{
	struct tv_counters set = { .epoch = "e" }, back = { 0 };
	char *bytes;
	size_t size;
	FILE *out = open_memstream(&bytes, &size);

	add_random_rows(&set);
	tv_snapshot_write(out, &set, TV_VIEW_PROGRAM, 0);
	check(!fclose(out));
	check(!read_back(&back, bytes, size));
	check_eq(back.nr_rows, set.nr_rows);
	tv_for_each_row(row, &set) {
		const struct tv_counter *found = tv_counters_find(&back, row);

		check(found && found->count == row->count);
	}
	tv_counters_free(&back);
	check(read_back(&back, bytes, random_below(&seed, size - 1)));
	tv_counters_free(&back);
	tv_counters_free(&set);
	free(bytes);
}

static u64 sum(const struct tv_counters *set)
{
	u64 total = 0;

	tv_for_each_row(row, set)
		total += row->count;
	return total;
}

static void differences_add_up(void)
{
	struct tv_counters earlier = { 0 }, later = { 0 };
	struct tv_error err;
	u64 gained;

	add_random_rows(&earlier);
	check(!tv_counters_copy(&later, &earlier, &err));
	add_random_rows(&later);
	gained = sum(&later) - sum(&earlier);
	check(!tv_counters_subtract(&later, &earlier, &err));
	tv_counters_disown(&later, TV_VIEW_TOTALS);
	check_eq(sum(&later), gained);
	tv_counters_free(&earlier);
	tv_counters_free(&later);
}

static void report_round_trip(void)
{
	char program[TV_PROGRAM_SIZE], quoted[TV_QUOTED_SIZE(TV_PROGRAM_SIZE)],
		line[TV_REPORT_MAX + 1];
	const u64 count = random_next(&seed);
	struct tv_report report;

	random_text(program, sizeof(program));
	check(tv_report_parse(
		&report, line,
		sprintf(line, "ipt -13 %llu %s\n", count, tv_quote(quoted, program))));
	check_str(tv_counter_name(report.domain, report.code), "pte_nomap");
	check_eq(report.count, count);
	check_str(report.program, program);
}

/* Escaped text is valid UTF-8 with no control character, and leads back to its bytes. */
static void escaping_is_reversible(void)
{
	char text[32], escaped[4 * sizeof(text)], back[sizeof(text)];
	char *out = back;

	random_text(text, sizeof(text));
	for (const char *p = tv_escape(escaped, sizeof(escaped), text); *p;) {
		const size_t len = tv_utf8_length(p);

		check(len && !iscntrl((u8)*p));
		if (*p == '\\') {
			*out++ = (char)(tv_hex_digit(p[2]) << 4 | tv_hex_digit(p[3]));
			p += 4;
		} else {
			out = mempcpy(out, p, len);
			p += len;
		}
	}
	*out = '\0';
	check_str(back, text);
}

int main(void)
{
	for (int round = 0; round < ROUNDS; round++) {
		snapshot_round_trip();
		differences_add_up();
		report_round_trip();
		escaping_is_reversible();
	}
	return 0;
}
