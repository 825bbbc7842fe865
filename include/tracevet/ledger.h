/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Who has lost what, in bounded memory. The module and the BPF programs' loader each keep one.
 *
 *	a count --+--> its total, which only rises
 *	          +--> a page in the books of programs, users and cgroups
 *	          +--> its recorder's page, which moves to a book of its own at the first loss
 *
 * Each view has its own book, so a host's many cgroups push out none of its few programs. What a view
 * shows as "other" is the total less its pages. So the rows add up, whatever has been reclaimed.
 *
 * It takes no lock and allocates nothing.
 */
#ifndef TRACEVET_LEDGER_H
#define TRACEVET_LEDGER_H

#include <tracevet/book.h>

#define TV_MAX_CELLS 4096 /* counters, with their labels but without an owner */
#define TV_BOOK_PAGES 2048

/* The other books have the numbers of their views. */
#define TV_BOOK_HEALTHY TV_VIEW_TOTALS /* recorders that have lost nothing */

struct tv_ledger {
	u32 nr_cells;
	u32 roll;
	u64 totals[TV_MAX_CELLS];
	u32 lasts[TV_NR_VIEWS][TV_MAX_CELLS]; /* when a view's "other" last rose */
	struct tv_book books[TV_NR_VIEWS];
	u64 pages[];
};

struct tv_posting {
	struct tv_owner owner;
	const char *cgroup; /* its path, or empty if that is not known */
	enum tv_domain domain;
	u32 code;
	u32 part; /* any number that tells a process's PMUs and kinds of recorder apart */
	struct tv_sum sum;
};

static inline struct tv_book_shape tv_ledger_shape(enum tv_view book, u32 nr_cpus)
{
	const bool of_recorders = book == TV_VIEW_RECORDER || book == TV_BOOK_HEALTHY;
	struct tv_book_shape shape = {
		.nr_pages = TV_BOOK_PAGES,
		.max_sums = of_recorders ? TV_NR_PERF_COUNTERS : 1,
		.text_size = of_recorders || book == TV_VIEW_CGROUP ? TV_CGROUP_SIZE : 0,
	};

	if (book == TV_BOOK_HEALTHY && nr_cpus > 64)
		shape.nr_pages = 32 * (nr_cpus < 1024 ? nr_cpus : 1024);
	return shape;
}

static inline size_t tv_ledger_size(u32 nr_cpus)
{
	size_t size = sizeof(struct tv_ledger);

	for (enum tv_view book = 0; book < TV_NR_VIEWS; book++)
		size += tv_book_size(tv_ledger_shape(book, nr_cpus));
	return size;
}

/* @ledger is tv_ledger_size() bytes of zeros. Users must not be able to guess @seed. */
static inline void tv_ledger_init(struct tv_ledger *ledger, u32 nr_cpus, u64 seed)
{
	u8 *pages = (u8 *)ledger->pages;

	for (enum tv_view i = 0; i < TV_NR_VIEWS; i++) {
		ledger->books[i].shape = tv_ledger_shape(i, nr_cpus);
		ledger->books[i].pages = pages;
		ledger->books[i].seed = seed;
		pages += tv_book_size(ledger->books[i].shape);
	}
}

static inline void tv_ledger_note_other(struct tv_ledger *ledger, enum tv_view view,
					const struct tv_sum *sum)
{
	if (sum->last > ledger->lasts[view][sum->cell])
		ledger->lasts[view][sum->cell] = sum->last;
}

/* Finds or makes the page, and makes it the newest. */
static inline struct tv_page *tv_ledger_open(struct tv_ledger *ledger, enum tv_view which,
					     const struct tv_name *name, const char *text,
					     u32 payer)
{
	struct tv_book *book = &ledger->books[which];
	struct tv_page *page = tv_book_find(book, name, text);

	if (page) {
		tv_book_touch(book, page, payer);
		return page;
	}
	page = tv_book_victim(book);
	for (u32 i = 0; page && which != TV_BOOK_HEALTHY && i < page->nr_sums; i++)
		tv_ledger_note_other(ledger, which, &page->sums[i]);
	if (page)
		tv_book_remove(book, page);
	return tv_book_add(book, name, text, payer);
}

static inline void tv_page_add(struct tv_page *page, u32 max_sums, const struct tv_sum *more)
{
	struct tv_sum *sum = page->sums;

	while (sum < page->sums + page->nr_sums && sum->cell != more->cell)
		sum++;
	if (sum == page->sums + max_sums)
		return;
	if (sum == page->sums + page->nr_sums)
		page->sums[page->nr_sums++] = (struct tv_sum){ .cell = more->cell };
	sum->count += more->count;
	sum->first = sum->first ?: more->first;
	sum->last = more->last > sum->last ? more->last : sum->last;
	sum->buffers = more->buffers;
}

static inline struct tv_page *tv_ledger_recorder(struct tv_ledger *ledger,
						 const struct tv_posting *posting)
{
	const struct tv_name name = { posting->owner, posting->part };
	const char *const text = posting->cgroup;
	struct tv_book *healthy = &ledger->books[TV_BOOK_HEALTHY];
	struct tv_page *page, *earlier;

	if (!(posting->sum.count && tv_is_finding(posting->domain, posting->code)) &&
	    !tv_book_find(&ledger->books[TV_VIEW_RECORDER], &name, text))
		return tv_ledger_open(ledger, TV_BOOK_HEALTHY, &name, text, name.owner.payer);

	page = tv_ledger_open(ledger, TV_VIEW_RECORDER, &name, text, name.owner.payer);
	earlier = tv_book_find(healthy, &name, text);
	if (earlier) {
		page->roll = earlier->roll;
		page->nr_sums = earlier->nr_sums;
		memcpy(page->sums, earlier->sums, page->nr_sums * sizeof(*page->sums));
		tv_book_remove(healthy, earlier);
	}
	return page;
}

/* The page of @view that @posting belongs on, or NULL for "other". */
static inline struct tv_page *tv_ledger_page(struct tv_ledger *ledger, enum tv_view view,
					     const struct tv_posting *posting)
{
	const struct tv_owner *owner = &posting->owner;
	const bool records =
		posting->domain != TV_DOMAIN_OPEN && !tv_domain_is_reported(posting->domain);
	struct tv_name name = { .part = posting->sum.cell };
	const char *text = "";

	if (!owner->pid)
		return NULL;
	if (view == TV_VIEW_PROGRAM && *owner->program && strcmp(owner->program, TV_OTHER) != 0)
		memcpy(name.owner.program, owner->program, strlen(owner->program));
	else if (view == TV_VIEW_USER)
		name.owner.uid = owner->uid;
	else if (view == TV_VIEW_CGROUP && *posting->cgroup)
		text = posting->cgroup;
	else
		return view == TV_VIEW_RECORDER && records ? tv_ledger_recorder(ledger, posting) :
							     NULL;
	return tv_ledger_open(ledger, view, &name, text, owner->payer);
}

static inline void tv_ledger_post(struct tv_ledger *ledger, const struct tv_posting *posting)
{
	const struct tv_sum *sum = &posting->sum;

	if (sum->cell >= ledger->nr_cells)
		ledger->nr_cells = sum->cell + 1;
	ledger->totals[sum->cell] += sum->count;
	tv_ledger_note_other(ledger, TV_VIEW_TOTALS, sum);
	for (enum tv_view view = TV_VIEW_PROGRAM; view < TV_NR_VIEWS; view++) {
		struct tv_page *page = tv_ledger_page(ledger, view, posting);

		if (page)
			tv_page_add(page, ledger->books[view].shape.max_sums, sum);
		else
			tv_ledger_note_other(ledger, view, sum);
	}
}

/* Begins a roll call, to which each live recorder answers with a posting of zero. */
static inline u32 tv_ledger_call_roll(struct tv_ledger *ledger)
{
	return ++ledger->roll;
}

static inline void tv_ledger_answer(struct tv_ledger *ledger, const struct tv_posting *posting)
{
	struct tv_page *page = tv_ledger_page(ledger, TV_VIEW_RECORDER, posting);
	const struct tv_sum zero = { .buffers = posting->sum.buffers, .cell = posting->sum.cell };

	if (!page)
		return;
	page->roll = ledger->roll;
	tv_page_add(page, TV_NR_PERF_COUNTERS, &zero);
}

#endif
