// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "lib/aux/pt/buffer.h"
#include "lib/aux/pt/fields.h"

static char *put_packet(const struct tv_pt_phrases *phrases, bool json, char *text,
			const struct tv_pt_packet *packet, u64 *last_ip)
{
	const struct tv_phrase *name = &phrases->names[packet->type];

	if (json) {
		text = tv_put_phrase(tv_put_string(text, ",\"type\":\""), name);
		text = tv_put_decimal(tv_put_string(text, "\",\"size\":"), packet->size);
	} else {
		text = tv_put_phrase(text, name);
	}
	return tv_pt_format(text, packet, last_ip, json ? TV_PT_JSON : TV_PT_TEXT);
}

void tv_pt_make_phrases(struct tv_pt_phrases *phrases, bool json)
{
	for (enum tv_pt_type type = 0; type < TV_PT_NR_TYPES; type++)
		tv_phrase_add(&phrases->names[type], "%s", tv_pt_type_name(type));
	for (size_t i = 0; i < ARRAY_SIZE(phrases->short_packets); i++) {
		const u8 byte = i;
		struct tv_pt_packet packet;
		char text[TV_MAX_LINE];

		if (tv_pt_decode(&packet, &byte, 1, &(u8){ 0 }))
			continue;
		put_packet(phrases, json, text, &packet, &(u64){ 0 });
		tv_phrase_add(&phrases->short_packets[i], "%s", text);
	}
}

__attribute__((flatten)) void tv_pt_list_packet(struct tv_pt_stream *stream,
						const struct tv_pt_packet *packet, u64 offset)
{
	struct tv_pt_buffer *buffer = stream->owner;
	const struct tv_pt_phrases *phrases = buffer->recording->phrases;
	struct tv_listing *listing = buffer->recording->setup.listing;
	char *text = tv_listing_start_line(listing, &buffer->id, offset);

	if (packet->size == 1)
		text = tv_put_phrase(text, &phrases->short_packets[packet->bytes[0]]);
	else
		text = put_packet(phrases, listing->json, text, packet, &buffer->last_ip);
	tv_listing_end_line(listing, text);
}
