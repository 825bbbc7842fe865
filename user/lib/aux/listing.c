// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>

#include "lib/aux/listing.h"
#include "lib/base/append.h"

void tv_listing_init(struct tv_listing *listing, bool json,
		     void (*write)(const char *text, size_t size))
{
	listing->json = json;
	listing->write = write;
	listing->stream = NULL;
	listing->next = listing->buffer;
}

void tv_listing_flush(struct tv_listing *listing)
{
	listing->write(listing->buffer, listing->next - listing->buffer);
	listing->next = listing->buffer;
}

void tv_phrase_add(struct tv_phrase *phrase, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	tv_vappend(phrase->text, sizeof(phrase->text), fmt, args);
	va_end(args);
	phrase->length = strlen(phrase->text);
}

void tv_listing_change_stream(struct tv_listing *listing, const struct tv_aux_stream *stream)
{
	struct tv_phrase *prefix = &listing->prefix;
	const bool json = listing->json;

	listing->stream = stream;
	*prefix = (struct tv_phrase){};
	if (json)
		tv_phrase_add(prefix, "{\"stream\":%u", stream->buffer);
	if (stream->cpu >= 0)
		tv_phrase_add(prefix, json ? ",\"cpu\":%d" : "cpu%d  ", stream->cpu);
	else if (stream->tid > 0)
		tv_phrase_add(prefix, json ? ",\"tid\":%d" : "tid%d  ", stream->tid);
	if (stream->id != TV_ONLY_STREAM)
		tv_phrase_add(prefix, json ? ",\"id\":%d" : "id%d  ", stream->id);
}

void tv_listing_add_error(struct tv_listing *listing, const struct tv_aux_stream *stream,
			  u64 offset, enum tv_cause_kind cause)
{
	char *text = tv_listing_start_line(listing, stream, offset);

	text += sprintf(text, listing->json ? ",\"type\":\"error\",\"name\":\"%s\"" : "error %s",
			tv_cause_name(cause));
	tv_listing_end_line(listing, text);
}
