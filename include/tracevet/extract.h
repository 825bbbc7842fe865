/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One view of a ledger at one moment, which can then be shown without holding up the counting. */
#ifndef TRACEVET_EXTRACT_H
#define TRACEVET_EXTRACT_H

#include <tracevet/ledger.h>

struct tv_extract {
	enum tv_view view;
	u32 roll; /* a recorder is live if it answered this call or a later one */
	struct tv_book_shape shape;
	u32 nr_pages, nr_cells;
	/* For each cell below nr_cells, what no page has. Of the totals, that is all. */
	struct {
		u64 count;
		u32 last;
	} rest[TV_MAX_CELLS];
	u64 pages[];
};

static inline size_t tv_extract_size(const struct tv_ledger *ledger, enum tv_view view)
{
	const struct tv_book *book = &ledger->books[view];
	size_t nr_pages = view == TV_VIEW_TOTALS ? 0 : book->nr_taken;

	if (view == TV_VIEW_RECORDER)
		nr_pages += ledger->books[TV_BOOK_HEALTHY].nr_taken;
	return sizeof(struct tv_extract) + nr_pages * tv_page_size(book->shape);
}

static inline struct tv_page *tv_extract_page(const struct tv_extract *extract, u32 index)
{
	return (struct tv_page *)((const u8 *)extract->pages +
				  index * tv_page_size(extract->shape));
}

static inline bool tv_page_is_live(const struct tv_extract *extract, const struct tv_page *page)
{
	return extract->view == TV_VIEW_RECORDER && page->roll >= extract->roll;
}

static inline void tv_extract_book(struct tv_extract *extract, const struct tv_book *book,
				   bool live_only)
{
	const struct tv_page *page = tv_book_page(book, 0);

	while (page->newer) {
		page = tv_book_page(book, page->newer);
		if (live_only && !tv_page_is_live(extract, page))
			continue;
		memcpy(tv_extract_page(extract, extract->nr_pages++), page,
		       tv_page_size(book->shape));
		for (u32 i = 0; i < page->nr_sums; i++) {
			if (page->sums[i].cell < extract->nr_cells)
				extract->rest[page->sums[i].cell].count -= page->sums[i].count;
		}
	}
}

/* @extract has tv_extract_size() bytes. The pages come oldest first. */
static inline void tv_extract(struct tv_extract *extract, const struct tv_ledger *ledger,
			      enum tv_view view, u32 roll)
{
	extract->view = view;
	extract->roll = roll;
	extract->shape = ledger->books[view].shape;
	extract->nr_pages = 0;
	extract->nr_cells = ledger->nr_cells;
	for (u32 cell = 0; cell < ledger->nr_cells; cell++) {
		extract->rest[cell].count = ledger->totals[cell];
		extract->rest[cell].last = ledger->lasts[view][cell];
	}
	if (view != TV_VIEW_TOTALS)
		tv_extract_book(extract, &ledger->books[view], false);
	if (view == TV_VIEW_RECORDER)
		tv_extract_book(extract, &ledger->books[TV_BOOK_HEALTHY], true);
}

/* Adds the rest of @sum's cell to it. */
static inline void tv_extract_add_rest(const struct tv_extract *extract, struct tv_sum *sum)
{
	if (sum->cell >= extract->nr_cells)
		return;
	sum->count += extract->rest[sum->cell].count;
	if (extract->rest[sum->cell].last > sum->last)
		sum->last = extract->rest[sum->cell].last;
}

#endif
