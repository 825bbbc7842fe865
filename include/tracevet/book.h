/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A table of fixed size, with a page of counts for each name. When it is full, the page that has
 * been idle longest makes room. But a user who holds over half of the pages gives up their own, so
 * nobody can push out everyone else, and yet the newest half of the pages always stays.
 *
 * It takes no lock and allocates nothing.
 */
#ifndef TRACEVET_BOOK_H
#define TRACEVET_BOOK_H

#include <tracevet/follow.h>
#include <tracevet/owner.h>

#define TV_BOOK_CHAINS 2048
#define TV_SHARED TV_NR_USERS /* pays for a page that several users have added to */

struct tv_sum {
	u64 count;
	u32 first, last; /* when it rose, in Unix seconds */
	struct tv_buffers buffers; /* of the event that raised it last */
	u32 cell; /* which counter it is, in the producer's numbering */
};

/* It is compared as bytes, and has no padding. */
struct tv_name {
	struct tv_owner owner;
	u32 part;
};

/* Pages are numbered from 1. Number 0 is both ends of the list by age, and the end of a chain. */
struct tv_page {
	u16 chain, older, newer;
	u16 payer;
	u16 bucket;
	u16 nr_sums;
	u32 roll; /* the last roll call that found it live */
	struct tv_name name;
	struct tv_sum sums[]; /* the book's max_sums, and then its text_size bytes of text */
};

struct tv_book_shape {
	u32 nr_pages, max_sums, text_size;
};

struct tv_book {
	struct tv_book_shape shape;
	u8 *pages;
	u64 seed;
	u16 nr_taken; /* later pages have never been used */
	u16 spare; /* the chain of those that were given back */
	u16 heaviest; /* the last payer to pass half */
	u16 held[TV_SHARED + 1];
	u16 chains[TV_BOOK_CHAINS];
};

static inline size_t tv_page_size(struct tv_book_shape shape)
{
	return sizeof(struct tv_page) + shape.max_sums * sizeof(struct tv_sum) + shape.text_size;
}

/* The zeroed bytes that a book's pages take. */
static inline size_t tv_book_size(struct tv_book_shape shape)
{
	return (shape.nr_pages + 1) * tv_page_size(shape);
}

static inline struct tv_page *tv_book_page(const struct tv_book *book, u32 number)
{
	return (struct tv_page *)(book->pages + number * tv_page_size(book->shape));
}

static inline u16 tv_page_number(const struct tv_book *book, const struct tv_page *page)
{
	return (u16)(((const u8 *)page - book->pages) / tv_page_size(book->shape));
}

static inline const char *tv_page_text(struct tv_book_shape shape, const struct tv_page *page)
{
	return shape.text_size ? (const char *)&page->sums[shape.max_sums] : "";
}

static inline u64 tv_book_stir(u64 hash, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		hash = (hash ^ ((const u8 *)bytes)[i]) * 0x9e3779b97f4a7c15;
		hash ^= hash >> 32;
	}
	return hash;
}

static inline u16 tv_book_bucket(const struct tv_book *book, const struct tv_name *name,
				 const char *text)
{
	return tv_book_stir(tv_book_stir(book->seed, name, sizeof(*name)), text, strlen(text)) %
	       TV_BOOK_CHAINS;
}

static inline struct tv_page *tv_book_find(const struct tv_book *book, const struct tv_name *name,
					   const char *text)
{
	u16 number = book->chains[tv_book_bucket(book, name, text)];

	while (number) {
		struct tv_page *page = tv_book_page(book, number);

		if (!memcmp(&page->name, name, sizeof(*name)) &&
		    !strcmp(tv_page_text(book->shape, page), text))
			return page;
		number = page->chain;
	}
	return NULL;
}

static inline void tv_book_unlist(struct tv_book *book, const struct tv_page *page)
{
	tv_book_page(book, page->older)->newer = page->newer;
	tv_book_page(book, page->newer)->older = page->older;
	book->held[page->payer]--;
}

static inline void tv_book_list(struct tv_book *book, struct tv_page *page, u16 payer)
{
	struct tv_page *ends = tv_book_page(book, 0);

	page->older = ends->older;
	page->newer = 0;
	tv_book_page(book, page->older)->newer = tv_page_number(book, page);
	ends->older = tv_page_number(book, page);
	page->payer = payer;
	if (++book->held[payer] > book->shape.nr_pages / 2)
		book->heaviest = payer;
}

/* Makes @page the newest. A user cannot take over another's page, and then let it go. */
static inline void tv_book_touch(struct tv_book *book, struct tv_page *page, u32 payer)
{
	tv_book_unlist(book, page);
	tv_book_list(book, page, page->payer == payer % TV_NR_USERS ? page->payer : TV_SHARED);
}

/* Returns the page that has to go before one can be added, or NULL if there is room. */
static inline struct tv_page *tv_book_victim(const struct tv_book *book)
{
	const bool has_heaviest = book->held[book->heaviest] > book->shape.nr_pages / 2;
	struct tv_page *page = tv_book_page(book, 0);

	if (book->spare || book->nr_taken < book->shape.nr_pages)
		return NULL;
	do
		page = tv_book_page(book, page->newer);
	while (has_heaviest && page->payer != book->heaviest);
	return page;
}

static inline void tv_book_remove(struct tv_book *book, struct tv_page *page)
{
	const u16 number = tv_page_number(book, page);
	u16 *link = &book->chains[page->bucket];

	while (*link != number)
		link = &tv_book_page(book, *link)->chain;
	*link = page->chain;
	tv_book_unlist(book, page);
	*page = (struct tv_page){ .chain = book->spare };
	book->spare = number;
}

/* There must be room for the page, and in it for @text. */
static inline struct tv_page *tv_book_add(struct tv_book *book, const struct tv_name *name,
					  const char *text, u32 payer)
{
	const u16 number = book->spare ?: ++book->nr_taken;
	const u16 bucket = tv_book_bucket(book, name, text);
	struct tv_page *page = tv_book_page(book, number);

	book->spare = page->chain;
	*page = (struct tv_page){ .chain = book->chains[bucket], .bucket = bucket, .name = *name };
	book->chains[bucket] = number;
	if (book->shape.text_size)
		memcpy(&page->sums[book->shape.max_sums], text, strlen(text) + 1);
	tv_book_list(book, page, payer % TV_NR_USERS);
	return page;
}

#endif
