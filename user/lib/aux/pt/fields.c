// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "lib/aux/pt/fields.h"
#include "lib/aux/put.h"

#define MAX_FIELDS 5
#define REST 0 /* as a width: up to the end of the packet */

enum base {
	DEC,
	HEX,
};

/* @width bits, from bit @shift of byte @offset, which stand for bits @scale and up of the value. */
struct field {
	const char *name;
	u8 base, offset, shift, width, scale;
};

/* clang-format off */
static const struct field fields[TV_PT_NR_TYPES][MAX_FIELDS] = {
	[TV_PT(PIP)]    = { { "cr3", HEX, 2, 1, 47, 5 }, { "nr", DEC, 2, 0, 1, 0 } },
	[TV_PT(VMCS)]   = { { "base", HEX, 2, 0, 40, 12 } },
	[TV_PT(CBR)]    = { { "ratio", DEC, 2, 0, 8, 0 } },
	[TV_PT(TSC)]    = { { "tsc", HEX, 1, 0, 56, 0 } },
	[TV_PT(TMA)]    = { { "ctc", HEX, 2, 0, 16, 0 }, { "fc", HEX, 5, 0, 9, 0 } },
	[TV_PT(MTC)]    = { { "ctc", HEX, 1, 0, 8, 0 } },
	[TV_PT(MNT)]    = { { "payload", HEX, 3, 0, 64, 0 } },
	[TV_PT(EXSTOP)] = { { "fup", DEC, 1, 7, 1, 0 } },
	[TV_PT(MWAIT)]  = { { "hints", HEX, 2, 0, 32, 0 }, { "ext", HEX, 6, 0, 32, 0 } },
	[TV_PT(PWRE)]   = { { "state", DEC, 3, 4, 4, 0 }, { "sub_state", DEC, 3, 0, 4, 0 },
			    { "hw", DEC, 2, 7, 1, 0 } },
	[TV_PT(PWRX)]   = { { "last", DEC, 2, 4, 4, 0 }, { "deepest", DEC, 2, 0, 4, 0 },
			    { "wake", HEX, 3, 0, 4, 0 } },
	[TV_PT(PTW)]    = { { "payload", HEX, 2, 0, REST, 0 }, { "fup", DEC, 1, 7, 1, 0 } },
	[TV_PT(CFE)]    = { { "event", DEC, 2, 0, 5, 0 }, { "vector", DEC, 3, 0, 8, 0 },
			    { "fup", DEC, 2, 7, 1, 0 } },
	[TV_PT(EVD)]    = { { "kind", DEC, 2, 0, 6, 0 }, { "payload", HEX, 3, 0, 64, 0 } },
	[TV_PT(TRIG)]   = { { "trbv", HEX, 2, 0, 8, 0 }, { "mult", DEC, 1, 5, 1, 0 },
			    { "fup", DEC, 1, 7, 1, 0 }, { "icnt", DEC, 3, 0, REST, 0 } },
	[TV_PT(BBP)]    = { { "kind", DEC, 2, 0, 5, 0 }, { "short", DEC, 2, 7, 1, 0 } },
	[TV_PT(BIP)]    = { { "id", DEC, 0, 3, 5, 0 }, { "payload", HEX, 1, 0, REST, 0 } },
	[TV_PT(BEP)]    = { { "fup", DEC, 1, 7, 1, 0 } },
};
/* clang-format on */

struct writer {
	char *next;
	bool json;
};

static void put_key(struct writer *w, const char *name)
{
	if (w->json)
		w->next = tv_put_string(tv_put_string(tv_put_string(w->next, ",\""), name), "\":");
	else
		w->next = tv_put_string(tv_put_string(tv_put_string(w->next, " "), name), "=");
}

static void put_quote(struct writer *w)
{
	if (w->json)
		*w->next++ = '"';
}

static void put_number(struct writer *w, const char *name, enum base base, u64 value)
{
	put_key(w, name);
	if (base == DEC) {
		w->next = tv_put_decimal(w->next, value);
		return;
	}
	put_quote(w);
	w->next = tv_put_hex(tv_put_string(w->next, "0x"), value, 1);
	put_quote(w);
}

static void put_fields(struct writer *w, const struct tv_pt_packet *packet)
{
	for (const struct field *f = fields[packet->type]; f->name && f->offset < packet->size;
	     f++) {
		const unsigned int width = f->width ? f->width : 8 * (packet->size - f->offset);
		const u64 bits = tv_pt_payload(packet, f->offset, (f->shift + width + 7) / 8);

		put_number(w, f->name, f->base,
			   (bits >> f->shift & ~0ULL >> (64 - width)) << f->scale);
	}
}

/* The oldest branch comes first, just below the stop bit. Each turn spreads 8 bits over bytes. */
static void put_branches(struct writer *w, u64 bits)
{
	const unsigned int count = 63 - __builtin_clzll(bits);

	put_key(w, "branches");
	put_quote(w);
	bits <<= 64 - count;
	for (unsigned int i = 0; i < count; i += 8, bits <<= 8) {
		const u64 apart = (bits >> 56) * TV_EACH_BYTE & 0x8040201008040201;
		const u64 taken = (apart + 0x7f * TV_EACH_BYTE) >> 7 & TV_EACH_BYTE;

		tv_put_eight(w->next + i, 'N' * TV_EACH_BYTE + ('T' - 'N') * taken);
	}
	w->next += count;
	put_quote(w);
}

static void put_ip(struct writer *w, const struct tv_pt_packet *packet, u64 *last_ip)
{
	const unsigned int ipbytes = packet->bytes[0] >> 5, size = packet->size - 1;
	const u64 payload = tv_pt_payload(packet, 1, size);

	if (!ipbytes) {
		put_key(w, "ip");
		w->next = tv_put_string(w->next, w->json ? "null" : "suppressed");
	} else {
		if (ipbytes == 3)
			*last_ip = (s64)(payload << 16) >> 16;
		else
			*last_ip = (size < 8 ? *last_ip >> 8 * size << 8 * size : 0) | payload;
		put_number(w, "ip", HEX, *last_ip);
	}
	put_number(w, "ipbytes", DEC, ipbytes);
}

static void put_mode(struct writer *w, u8 mode)
{
	static const u8 bits[] = { 16, 64, 32, 0 }; /* by CS.D and CS.L; both is reserved */

	if (mode >> 5) {
		put_number(w, "intx", DEC, mode & 1);
		put_number(w, "abort", DEC, mode >> 1 & 1);
	} else {
		put_number(w, "exec", DEC, bits[mode & 3]);
		put_number(w, "if", DEC, mode >> 2 & 1);
	}
}

static u64 cycles(const struct tv_pt_packet *packet)
{
	u64 value = 0;

	for (unsigned int i = packet->size - 1; i; i--)
		value = value << 7 | packet->bytes[i] >> 1;
	return value << 5 | packet->bytes[0] >> 3;
}

/* Flattened, the length of each name is a constant and the writer stays in registers. */
__attribute__((flatten)) char *tv_pt_format(char text[static TV_PT_TEXT_SIZE],
					    const struct tv_pt_packet *packet, u64 *last_ip,
					    enum tv_pt_style style)
{
	struct writer w = { .json = style == TV_PT_JSON };

	w.next = text;
	switch (packet->type) {
	case TV_PT(PSB):
		*last_ip = 0;
		break;
	case TV_PT(FUP):
	case TV_PT(TIP):
	case TV_PT(TIP_PGE):
	case TV_PT(TIP_PGD):
		put_ip(&w, packet, last_ip);
		break;
	case TV_PT(TNT8):
		put_branches(&w, packet->bytes[0] >> 1);
		break;
	case TV_PT(TNT64):
		put_branches(&w, tv_pt_payload(packet, 2, 6));
		break;
	case TV_PT(MODE):
		put_mode(&w, packet->bytes[1]);
		break;
	case TV_PT(CYC):
		put_number(&w, "cycles", DEC, cycles(packet));
		break;
	default:
		put_fields(&w, packet);
	}
	*w.next = '\0';
	return w.next;
}
