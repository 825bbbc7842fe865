// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Seeded properties of the ledger, over 100,000 jobs. */
#include <tracevet/extract.h>

#include "check.h"

#define NR_JOBS 100000
#define NR_CELLS 12
#define LOSS 0 /* the cell of lost records; the next is of AUX records, and the rest of opens */

static u64 seed = 1;
static u64 totals[NR_CELLS];
static u32 now;

static struct tv_ledger *new_ledger(void)
{
	struct tv_ledger *ledger = calloc(1, tv_ledger_size(2));

	check(ledger);
	tv_ledger_init(ledger, 2, random_next(&seed));
	memset(totals, 0, sizeof(totals));
	return ledger;
}

/* Job N has pid N, and is named for it. A @count of 0 answers a roll call. */
static void post(struct tv_ledger *ledger, u32 job, u32 user, u32 cell, u64 count)
{
	char cgroup[32];
	struct tv_posting posting = {
		.owner = { .pid = (s32)job, .uid = user, .payer = user },
		.cgroup = cgroup,
		.domain = cell <= LOSS + 1 ? TV_DOMAIN_PERF : TV_DOMAIN_OPEN,
		.code = cell == LOSS ? TV_PERF_LOST_RECORDS : TV_PERF_AUX_RECORDS,
		.sum = { .count = count, .first = now + 1, .last = now + 1, .cell = cell },
	};

	now++;
	snprintf(cgroup, sizeof(cgroup), "/%u", job);
	snprintf(posting.owner.program, TV_PROGRAM_SIZE, "%u", job);
	totals[cell] += count;
	(count ? tv_ledger_post : tv_ledger_answer)(ledger, &posting);
}

static u32 job_of(const struct tv_extract *extract, const struct tv_page *page)
{
	if (extract->view == TV_VIEW_CGROUP)
		return strtoul(tv_page_text(extract->shape, page) + 1, NULL, 10);
	return strtoul(page->name.owner.program, NULL, 10);
}

/* Checks that @view adds up, and returns what it puts down to the jobs from @first to @last. */
static u64 named(const struct tv_ledger *ledger, enum tv_view view, u32 first, u32 last)
{
	struct tv_extract *extract = malloc(tv_extract_size(ledger, view));
	u64 sums[NR_CELLS] = { 0 }, found = 0;

	check(extract);
	tv_extract(extract, ledger, view, ledger->roll ?: 1);
	for (u32 i = 0; i < extract->nr_pages; i++) {
		const struct tv_page *page = tv_extract_page(extract, i);
		const u32 job = job_of(extract, page);

		for (u32 k = 0; k < page->nr_sums; k++) {
			sums[page->sums[k].cell] += page->sums[k].count;
			found += job >= first && job <= last ? page->sums[k].count : 0;
		}
	}
	for (u32 cell = 0; cell < NR_CELLS; cell++) {
		struct tv_sum sum = { .count = sums[cell], .cell = cell };

		check(sums[cell] <= totals[cell]);
		tv_extract_add_rest(extract, &sum);
		check_eq(sum.count, totals[cell]);
	}
	free(extract);
	return found;
}

static void check_all_views(const struct tv_ledger *ledger, u32 first, u32 last, u64 want)
{
	check_eq(named(ledger, TV_VIEW_PROGRAM, first, last), want);
	check_eq(named(ledger, TV_VIEW_CGROUP, first, last), want);
	check_eq(named(ledger, TV_VIEW_RECORDER, first, last), want);
}

/* However the jobs are spread over @nr_users, of whom the first may have far more than its share. */
static void the_newest_stay(u32 nr_users, bool is_skewed)
{
	struct tv_ledger *ledger = new_ledger();

	for (u32 job = 1; job <= NR_JOBS; job++) {
		const bool is_first = is_skewed && random_below(&seed, 2);

		post(ledger, job, is_first ? 0 : random_below(&seed, nr_users), LOSS, 1);
		if (job % 10000 == 0)
			check_all_views(ledger, job - 1023, job, 1024);
	}
	check(nr_users > 2048 || named(ledger, TV_VIEW_USER, 0, 0) == NR_JOBS);
	free(ledger);
}

/* Not even by adding to their rows first. */
static void a_flood_pushes_out_nobody_else(void)
{
	struct tv_ledger *ledger = new_ledger();

	for (u32 job = 1; job <= 500; job++)
		post(ledger, job, 1 + job % 7, LOSS, 3);
	post(ledger, 1, 1000, LOSS, 1);
	for (u32 job = 501; job <= NR_JOBS; job++)
		post(ledger, job, 1000, random_below(&seed, NR_CELLS), 1 + random_below(&seed, 9));
	check_eq(named(ledger, TV_VIEW_PROGRAM, 1, 500), 1501);
	check_eq(named(ledger, TV_VIEW_CGROUP, 1, 500), 1501);
	check_eq(named(ledger, TV_VIEW_RECORDER, 1, 500), 1500);
	free(ledger);
}

static void healthy_recorders_push_out_no_lossy_one(void)
{
	struct tv_ledger *ledger = new_ledger();

	post(ledger, 1, 0, LOSS + 1, 10);
	post(ledger, 1, 0, LOSS, 5);
	post(ledger, 1, 0, LOSS + 1, 20);
	for (u32 job = 2; job <= NR_JOBS; job++)
		post(ledger, job, 0, LOSS + 1, 7);
	check_eq(named(ledger, TV_VIEW_RECORDER, 1, NR_JOBS), 35);
	tv_ledger_call_roll(ledger);
	post(ledger, NR_JOBS, 0, LOSS, 0);
	check_eq(named(ledger, TV_VIEW_RECORDER, 1, NR_JOBS), 42);
	tv_ledger_call_roll(ledger);
	check_eq(named(ledger, TV_VIEW_RECORDER, 1, NR_JOBS), 35);
	free(ledger);
}

static void any_order_adds_up(void)
{
	struct tv_ledger *ledger = new_ledger();

	for (u32 step = 1; step <= NR_JOBS; step++) {
		const u32 job = random_below(&seed, 5000);

		post(ledger, job, job % 3, random_below(&seed, 3), random_below(&seed, 4));
		for (enum tv_view view = 0; step % 10000 == 0 && view < TV_NR_VIEWS; view++)
			named(ledger, view, 0, 0);
	}
	free(ledger);
}

int main(void)
{
	the_newest_stay(1, false);
	the_newest_stay(3, true);
	the_newest_stay(5000, true);
	a_flood_pushes_out_nobody_else();
	healthy_recorders_push_out_no_lossy_one();
	any_order_adds_up();
	return 0;
}
