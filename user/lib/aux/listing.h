/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A trace as text, a line for each packet. That is about a line for each byte of trace, so decoders
 * put their lines together in place, with put.h and without stdio.
 */
#ifndef TV_AUX_LISTING_H
#define TV_AUX_LISTING_H

#include "lib/aux/decoder.h"
#include "lib/aux/put.h"

#define TV_MAX_LINE 320

/* Copied whole, which is quicker than copying @length bytes. */
struct tv_phrase {
	char text[63];
	u8 length;
};

struct tv_listing {
	bool json;
	void (*write)(const char *text, size_t size);

	struct tv_phrase prefix; /* of the lines of one stream */
	const struct tv_aux_stream *stream; /* that one */
	char *next;
	char buffer[64 << 10];
};

void tv_listing_init(struct tv_listing *listing, bool json,
		     void (*write)(const char *text, size_t size));
void tv_listing_flush(struct tv_listing *listing);

void tv_phrase_add(struct tv_phrase *phrase, const char *fmt, ...) __printf(2, 3);

static inline char *tv_put_phrase(char *text, const struct tv_phrase *phrase)
{
	memcpy(text, phrase, sizeof(*phrase));
	return text + phrase->length;
}

void tv_listing_change_stream(struct tv_listing *listing, const struct tv_aux_stream *stream);

/* Returns where the packet's text goes. A @stream keeps its address for the whole scan. */
static inline char *tv_listing_start_line(struct tv_listing *listing,
					  const struct tv_aux_stream *stream, u64 offset)
{
	char *text;

	if (stream != listing->stream)
		tv_listing_change_stream(listing, stream);
	text = tv_put_phrase(listing->next, &listing->prefix);
	if (listing->json)
		return tv_put_decimal(tv_put_string(text, ",\"offset\":"), offset);
	return tv_put_string(tv_put_hex(text, offset, 8), "  ");
}

static inline void tv_listing_end_line(struct tv_listing *listing, char *text)
{
	if (listing->json)
		*text++ = '}';
	listing->next = tv_put_string(text, "\n");
	if (listing->buffer + sizeof(listing->buffer) - listing->next < TV_MAX_LINE)
		tv_listing_flush(listing);
}

/* A whole line, for bytes that are no packet. */
void tv_listing_add_error(struct tv_listing *listing, const struct tv_aux_stream *stream,
			  u64 offset, enum tv_cause_kind cause);

#endif
