// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Pushed bytes give what a file of them gives, however they are cut, and pass only if whole. */
#include <linux/perf_event.h>

#include "library.h"
#include "pt_maker.h"

#define SIZE 300000
#define PSB "\2\202\2\202\2\202\2\202\2\202\2\202\2\202\2\202"
#define START PSB "\2\43\6" /* with its PSBEND, and a TNT8 */
#define OVF "\2\363"
#define CUT_TIP "\155\1"

#define push_text(push, buffer, text, flags) \
	check(!tracevet_push_bytes(push, buffer, text, sizeof(text) - 1, flags, NULL))

static u64 seed = 1;

static struct tracevet_push *begin(void)
{
	struct tracevet_push *push = tracevet_push_begin("PT", NULL, NULL);

	check(push);
	return push;
}

/* The verdict and its causes. */
static void check_end(struct tracevet_push *push, const char *want)
{
	char *text = describe(tracevet_push_end(push, NULL));

	text[strcspn(text, ";")] = '\0';
	check_str(text, want);
	free(text);
}

static void test_any_pieces(void)
{
	for (unsigned int round = 0; round < 40; round++) {
		const size_t size = round % 10 ? SIZE : 20 * SIZE;
		const struct tracevet_scan_options options = { .threads = 1 + round % 3 };
		struct tracevet_push *push = tracevet_push_begin("pt", &options, NULL);
		u8 *trace = make_pt("default", size, round + 1);

		for (unsigned int i = 0; i < round % 7; i++)
			trace[1000 + random_below(&seed, size - 1000)] = random_next(&seed);
		push_in_pieces(push, 0, trace, size, size > SIZE ? 23 : 3 + round % 15, &seed);
		check_same(tracevet_push_end(push, NULL),
			   tracevet_scan_memory(trace, size, NULL, NULL));
		free(trace);
	}
}

static void test_nothing_is_no_pass(void)
{
	static u8 noise[SIZE];
	struct tracevet_push *push;

	check_end(begin(), "empty no_trace=1");
	push = begin();
	check(!tracevet_push_bytes(push, 0, noise, sizeof(noise), 0, NULL));
	check_end(push, "damaged no_psb=1");
	push = begin();
	push_text(push, 0, "\6\6\6", 0);
	check_end(push, "empty no_trace=1");
}

static void test_findings_come_at_once(void)
{
	struct tracevet_push *push = begin();

	push_text(push, 3, START, 0);
	push_text(push, 900, START "\2", 0);
	check_eq(tracevet_push_findings(push), 0);
	push_text(push, 3, OVF, 0);
	check_eq(tracevet_push_findings(push), 1);
	push_text(push, 900, "\363", PERF_AUX_FLAG_PARTIAL);
	check_eq(tracevet_push_findings(push), 3);
	check_end(push, "lossy ovf=2 aux_partial=1");
}

/* The packet that a truncation cut is no damage, even if the next PSB comes byte by byte. */
static void test_truncation(void)
{
	for (unsigned int bits = 0; bits < 6; bits++) {
		struct tracevet_push *push = begin();

		push_text(push, 0, START CUT_TIP, PERF_AUX_FLAG_TRUNCATED);
		push_text(push, 0, "", PERF_AUX_FLAG_TRUNCATED);
		push_in_pieces(push, 0, (const u8 *)START, sizeof(START) - 1, bits, &seed);
		push_text(push, 0, "", PERF_AUX_FLAG_TRUNCATED);
		push_text(push, 0, OVF, 0);
		check_end(push, "lossy ovf=1 aux_truncated=3");
	}
}

static void test_snapshots(void)
{
	struct tracevet_push *push = begin();
	struct tracevet_scan *scan;

	push_text(push, 0, START CUT_TIP, PERF_AUX_FLAG_OVERWRITE);
	check(!tracevet_push_gap(push, 0, NULL));
	push_text(push, 0, "\1\2\3\4\5\5\5" START, PERF_AUX_FLAG_OVERWRITE);
	scan = tracevet_push_end(push, NULL);
	check_str(tracevet_scan_verdict(scan), "clean");
	check(strstr(tracevet_scan_unchecked(scan, 2), "gaps"));
	tracevet_scan_free(scan);

	push = begin();
	push_text(push, 0, START CUT_TIP "\1\2\3\4\5\5\5" START, 0);
	check_end(push, "damaged pte_bad_opc=1");
}

static void test_a_failure_is_final(void)
{
	struct tracevet_push *push = begin();
	struct tracevet_error error;
	u32 buffer = 0;

	while (!tracevet_push_bytes(push, buffer, START, sizeof(START) - 1, 0, &error))
		buffer++;
	check_eq(buffer, 16384);
	check_eq(error.code, TRACEVET_E_INPUT);
	check(tracevet_push_bytes(push, 0, "\6", 1, 0, NULL));
	check(!tracevet_push_end(push, &error));
	check(strstr(error.message, "more than 16384"));

	push = begin();
	push_text(push, 0, START, 0);
	check_eq(tracevet_push_bytes(push, 0, NULL, 1, 0, NULL), TRACEVET_E_USAGE);
	check(!tracevet_push_end(push, &error) && error.code == TRACEVET_E_USAGE);

	check(!tracevet_push_begin("spe", NULL, &error) && error.code == TRACEVET_E_USAGE);
	push = begin();
	push_text(push, 0, START, 0);
	tracevet_push_free(push);
}

int main(void)
{
	test_any_pieces();
	test_nothing_is_no_pass();
	test_findings_come_at_once();
	test_truncation();
	test_snapshots();
	test_a_failure_is_final();
	return 0;
}
