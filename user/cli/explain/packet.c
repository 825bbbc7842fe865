// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Intel PT packets, from hex bytes. */
#include <stdlib.h>

#include <tracevet/codes.h>
#include <tracevet/number.h>

#include "cli/explain/explain.h"
#include "lib/aux/pt/fields.h"

#define SEPARATORS " \t,:"

struct decoder {
	u8 bip_size;
	u64 last_ip, offset;
	struct tv_pt_packet packet;
	char fields[TV_PT_TEXT_SIZE];
};

/* Takes "3d 01", "3d01", "0x3d, 0x1" and "\x3d\x01". Returns how many, or 0 for other text. */
static size_t parse_bytes(u8 *bytes, const char *text)
{
	size_t count = 0;

	while (*(text += strspn(text, SEPARATORS))) {
		size_t digits = 0;

		if ((text[0] == '0' || text[0] == '\\') && (text[1] | 0x20) == 'x')
			text += 2;
		while (tv_hex_digit(text[digits]) < 16)
			digits++;
		if (digits == 1)
			bytes[count++] = tv_hex_digit(*text++);
		else if (!digits || digits % 2)
			return 0;
		for (; digits >= 2; digits -= 2, text += 2)
			bytes[count++] = tv_hex_digit(text[0]) << 4 | tv_hex_digit(text[1]);
	}
	return count;
}

static void format_bytes(char text[static 3 * TV_PT_MAX_SIZE], const u8 *bytes, size_t size)
{
	for (size_t i = 0; i < size && i < TV_PT_MAX_SIZE; i++)
		text += sprintf(text, i ? " %02x" : "%02x", bytes[i]);
}

static void add_packet(struct tv_json *json, const void *about)
{
	const struct decoder *decoder = about;

	tv_json_u64(json, "offset", decoder->offset);
	tv_json_u64(json, "size", decoder->packet.size);
	tv_json_object(json, "fields");
	fputs(decoder->fields + (*decoder->fields == ','), json->out);
	tv_json_object_end(json);
}

static void answer_packet(struct query *query, struct decoder *decoder)
{
	const struct tv_pt_packet *packet = &decoder->packet;
	char payload[TV_PT_TEXT_SIZE], text[2 * TV_PT_TEXT_SIZE];

	tv_pt_format(payload, packet, &(u64){ decoder->last_ip }, TV_PT_TEXT);
	tv_pt_format(decoder->fields, packet, &decoder->last_ip, TV_PT_JSON);
	snprintf(text, sizeof(text), "%u byte%s: %s.%s", packet->size, packet->size == 1 ? "" : "s",
		 tv_pt_type_meaning(packet->type), payload);
	query_answer(query, &(struct answer){
				    .id = query->value,
				    .name = tv_pt_type_name(packet->type),
				    .text = text,
				    .fields = add_packet,
				    .about = decoder,
			    });
}

static void answer_error(struct query *query, enum tv_pt_status status, u64 offset)
{
	char text[128];

	snprintf(text, sizeof(text), "At offset %llu, %s (%s).", offset,
		 status == TV_PT_EOS	 ? "the bytes end in the middle of a packet" :
		 status == TV_PT_BAD_OPC ? "no packet starts like this" :
					   "the packet's payload is not allowed",
		 tv_code_name(TV_DOMAIN_IPT, status));
	query_answer(query, &(struct answer){ .text = text });
}

/* Each packet is answered as if its bytes alone had been asked about. */
static void decode(struct query *query, const u8 *bytes, size_t size)
{
	const char *whole = query->value;
	enum tv_pt_status status = TV_PT_OK;
	struct decoder decoder = {};
	char part[3 * TV_PT_MAX_SIZE];

	query->value = part;
	for (; !status && decoder.offset < size; decoder.offset += decoder.packet.size) {
		const u8 *next = bytes + decoder.offset;
		const size_t left = size - decoder.offset;

		status = tv_pt_decode(&decoder.packet, next, left, &decoder.bip_size);
		format_bytes(part, next, status ? left : decoder.packet.size);
		if (status)
			answer_error(query, status, decoder.offset);
		else
			answer_packet(query, &decoder);
	}
	query->value = whole;
}

static void list(struct query *query)
{
	for (enum tv_pt_type type = 0; type < TV_PT_NR_TYPES; type++) {
		const char *name = tv_pt_type_name(type);

		if (query_wants(query, name))
			query_answer(query, &(struct answer){ .name = name,
							      .text = tv_pt_type_meaning(type) });
	}
}

static bool look_up(struct query *query)
{
	u8 *bytes = malloc(strlen(query->value) + 1);
	const size_t size = bytes ? parse_bytes(bytes, query->value) : 0;
	const u64 before = query->nr_answers;

	if (size)
		decode(query, bytes, size);
	else
		list(query);
	if (query->nr_answers == before)
		query_refuse(query, "is neither hex bytes, such as 3d 01 02, nor a packet's name");
	free(bytes);
	return true;
}

const struct explainer explain_packet = { .look_up = look_up, .list = list };
