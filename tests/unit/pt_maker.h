/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Makes Intel PT that does not repeat, with libipt's encoder. Link with -lipt. */
#ifndef TESTS_UNIT_PT_MAKER_H
#define TESTS_UNIT_PT_MAKER_H

#include <intel-pt.h>

#include "check.h"

/* Room for a PSB and the packets that come with it. */
#define MAKER_SLACK 128

/* Weights of what comes next. Those of "default" are near the shares in real recordings. */
struct trace_kind {
	const char *name;
	unsigned int psb_period;
	unsigned int tnt, tip, pads, mtc, cyc, ptw, kernel, rare, newer;
};

static const struct trace_kind trace_kinds[] = {
	{ "default", 16384, 7600, 1350, 650, 310, 0, 0, 60, 0, 0 },
	{ "cyc", 16384, 4600, 820, 400, 190, 3950, 0, 40, 0, 0 },
	{ "psb", 160, 7600, 1350, 650, 310, 0, 0, 60, 0, 0 },
	{ "tnt", 16384, 9700, 200, 60, 35, 0, 0, 5, 0, 0 },
	{ "ptw", 16384, 4500, 800, 400, 200, 0, 4000, 40, 0, 0 },
	/* Every packet that libipt 2.0 knows, and then those that it does not. */
	{ "all", 2048, 4000, 1500, 500, 300, 1500, 500, 500, 300, 0 },
	{ "newer", 2048, 4000, 1500, 500, 300, 1500, 500, 500, 300, 100 },
	{},
};

struct pt_maker {
	struct pt_encoder *encoder;
	u8 *bytes;
	size_t size;
	u64 seed, tsc;
};

static inline u64 maker_bits(struct pt_maker *m, unsigned int bits)
{
	return random_next(&m->seed) >> (64 - bits);
}

static inline void maker_encode(struct pt_maker *m, const struct pt_packet *packet)
{
	const int size = pt_enc_next(m->encoder, packet);

	check_that(size > 0, "packet %d: %s", packet->type, pt_errstr(pt_errcode(size)));
	m->size += size;
}

#define ENCODE(m, kind, ...) \
	maker_encode(m, &(struct pt_packet){ .type = ppt_##kind, .payload = { __VA_ARGS__ } })

static inline void maker_ip(struct pt_maker *m, enum pt_packet_type type,
			    enum pt_ip_compression ipc)
{
	maker_encode(m, &(struct pt_packet){ .type = type,
					     .payload.ip = { ipc, random_next(&m->seed) } });
}

static inline void maker_time(struct pt_maker *m)
{
	m->tsc += maker_bits(m, 16);
	ENCODE(m, tsc, .tsc = { m->tsc });
	ENCODE(m, tma, .tma = { maker_bits(m, 16), maker_bits(m, 9) });
	ENCODE(m, cbr, .cbr = { 8 + maker_bits(m, 5) });
}

static inline void maker_psb(struct pt_maker *m)
{
	ENCODE(m, psb);
	ENCODE(m, mode, .mode = { pt_mol_tsx, { .tsx = { 0, 0 } } });
	ENCODE(m, mode, .mode = { pt_mol_exec, { .exec = { 1, 0 } } });
	maker_ip(m, ppt_fup, pt_ipc_sext_48);
	ENCODE(m, pip, .pip = { maker_bits(m, 24) << 12, 0 });
	maker_time(m);
	ENCODE(m, psbend);
}

/* An interrupt, a switch of address space, or tracing going off and on. */
static inline void maker_kernel(struct pt_maker *m)
{
	const unsigned int choice = maker_bits(m, 4);

	if (choice < 11) {
		ENCODE(m, pip, .pip = { maker_bits(m, 24) << 12, 0 });
	} else if (choice < 15) {
		maker_ip(m, ppt_fup, pt_ipc_update_32);
		maker_ip(m, ppt_tip, pt_ipc_sext_48);
	} else {
		maker_ip(m, ppt_tip_pgd, pt_ipc_suppressed);
		maker_time(m);
		maker_ip(m, ppt_tip_pge, pt_ipc_sext_48);
	}
}

static inline void maker_rare(struct pt_maker *m)
{
	static const enum pt_packet_type ips[] = { ppt_fup, ppt_tip, ppt_tip_pge, ppt_tip_pgd };
	static const u8 ipcs[] = { 0, 1, 2, 3, 4, 6 };
	const u64 r = random_next(&m->seed);
	const unsigned int bits = 1 + r % 47;

	switch (random_below(&m->seed, 14)) {
	case 0:
		return ENCODE(m, tnt_64, .tnt = { bits, maker_bits(m, bits) });
	case 1:
		return ENCODE(m, cyc, .cyc = { maker_bits(m, 1 + r % 61) });
	case 2:
		return ENCODE(m, vmcs, .vmcs = { maker_bits(m, 40) << 12 });
	case 3:
		return ENCODE(m, mnt, .mnt = { r });
	case 4:
		return ENCODE(m, exstop, .exstop = { r & 1 });
	case 5:
		return ENCODE(m, mwait, .mwait = { r, r >> 32 });
	case 6:
		return ENCODE(m, pwre, .pwre = { r & 15, r >> 4 & 15, 0 });
	case 7:
		return ENCODE(m, pwrx, .pwrx = { r & 15, r >> 4 & 15, 1, 0, r >> 8 & 1 });
	case 8:
		return ENCODE(m, stop);
	case 9:
		return ENCODE(m, ovf);
	case 10:
		return ENCODE(m, mode, .mode = { pt_mol_tsx, { .tsx = { r & 1, r >> 1 & 1 } } });
	default:
		return maker_ip(m, ips[r % 4], ipcs[r / 4 % 6]);
	}
}

/* @size bytes, of which the first are the opcode. */
static inline void maker_raw(struct pt_maker *m, const char *opcode, unsigned int size)
{
	for (unsigned int i = 0; i < size; i++)
		m->bytes[m->size++] = i < strlen(opcode) ? (u8)opcode[i] : maker_bits(m, 8);
	check(!pt_enc_sync_set(m->encoder, m->size));
}

static inline void maker_newer(struct pt_maker *m)
{
	const bool is_short = maker_bits(m, 1);

	switch (maker_bits(m, 2)) {
	case 0:
		maker_raw(m, "\x02\x53", 11);
		return maker_raw(m, "\x02\x13", 4);
	case 1:
		return maker_raw(m, is_short ? "\xd9\x80" : "\xd9\x40", is_short ? 3 : 5);
	default:
		maker_raw(m, is_short ? "\x02\x63\x81" : "\x02\x63\x04", 3);
		for (unsigned int items = maker_bits(m, 3); items; items--) {
			maker_raw(m, "\x0c", is_short ? 5 : 9);
			ENCODE(m, mtc, .mtc = { maker_bits(m, 8) });
		}
		maker_raw(m, "\x02\x33", 2);
	}
}

static inline void maker_next(struct pt_maker *m, const struct trace_kind *k)
{
	const u64 r = random_next(&m->seed);
	const unsigned int bits = r & 1 ? 6 : 1 + r / 2 % 5;
	int choice = random_below(&m->seed, k->tnt + k->tip + k->pads + k->mtc + k->cyc + k->ptw +
						    k->kernel + k->rare + k->newer);

	if ((choice -= (int)k->tnt) < 0) {
		ENCODE(m, tnt_8, .tnt = { bits, r >> (64 - bits) });
	} else if ((choice -= (int)k->tip) < 0) {
		maker_ip(m, ppt_tip, r % 9 < 5 ? pt_ipc_update_16 : pt_ipc_update_32);
	} else if ((choice -= (int)k->pads) < 0) {
		for (unsigned int pads = 1 + r % 6; pads; pads--)
			ENCODE(m, pad);
	} else if ((choice -= (int)k->mtc) < 0) {
		ENCODE(m, mtc, .mtc = { r });
	} else if ((choice -= (int)k->cyc) < 0) {
		ENCODE(m, cyc, .cyc = { maker_bits(m, 2 + r % 12) });
	} else if ((choice -= (int)k->ptw) < 0) {
		ENCODE(m, ptw, .ptw = { maker_bits(m, r & 1 ? 64 : 32), r & 1, r >> 1 & 1 });
	} else if ((choice -= (int)k->kernel) < 0) {
		maker_kernel(m);
	} else if (choice < (int)k->rare) {
		maker_rare(m);
	} else {
		maker_newer(m);
	}
}

static inline const struct trace_kind *trace_kind(const char *name)
{
	const struct trace_kind *kind = trace_kinds;

	while (kind->name && strcmp(kind->name, name) != 0)
		kind++;
	check_that(kind->name, "no kind of trace is called %s", name);
	return kind;
}

/* Exactly @size bytes, for free(). They start with a PSB, and may end inside a packet. */
static inline u8 *make_pt(const char *kind_name, size_t size, u64 seed)
{
	const struct trace_kind *kind = trace_kind(kind_name);
	struct pt_maker m = { .bytes = malloc(size + MAKER_SLACK), .seed = seed, .tsc = 1 << 30 };
	const struct pt_config config = { .size = sizeof(config),
					  .begin = m.bytes,
					  .end = m.bytes + size + MAKER_SLACK };

	m.encoder = pt_alloc_encoder(&config);
	check(m.encoder);
	for (size_t next_psb = 0; m.size < size;) {
		if (m.size < next_psb) {
			maker_next(&m, kind);
			continue;
		}
		next_psb = m.size + kind->psb_period;
		maker_psb(&m);
	}
	pt_free_encoder(m.encoder);
	return realloc(m.bytes, size ? size : 1);
}

#endif
