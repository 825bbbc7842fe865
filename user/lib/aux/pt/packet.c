// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The formats are those of Intel's libipt and, for blocks, of Linux's perf. What counts as
 * malformed, and under which name, follows libipt.
 */
#include "lib/aux/pt/packet.h"

/* Opcodes that are no packet type. */
enum {
	UNKNOWN = TV_PT_NR_TYPES,
	EXTENDED,
};

#define MAX_CYC_SIZE 9 /* a tenth byte would not fit in 64 bits */

const u8 tv_pt_psb[TV_PT_PSB_SIZE] = { 0x02, 0x82, 0x02, 0x82, 0x02, 0x82, 0x02, 0x82,
				       0x02, 0x82, 0x02, 0x82, 0x02, 0x82, 0x02, 0x82 };

/* clang-format off */
#define OP(type, size) { TV_PT(type), size }
#define BAD { UNKNOWN, 0 }
#define EXT { EXTENDED, 0 }
#define TNT OP(TNT8, 1)

/* The 32 opcodes that share their top three bits, which give the size of an IP packet. */
#define OPCODES(ip_size, x00, x02, x19)                                                    \
	x00, OP(TIP_PGD, ip_size), x02, OP(CYC, 1), TNT, BAD,              TNT, OP(CYC, 0), \
	TNT, BAD,                  TNT, OP(CYC, 1), TNT, OP(TIP, ip_size), TNT, OP(CYC, 0), \
	TNT, OP(TIP_PGE, ip_size), TNT, OP(CYC, 1), TNT, BAD,              TNT, OP(CYC, 0), \
	TNT, x19,                  TNT, OP(CYC, 1), TNT, OP(FUP, ip_size), TNT, OP(CYC, 0)

const struct tv_pt_opcode tv_pt_opcodes[256] = {
	OPCODES(1, OP(PAD, 1), EXT, OP(TSC, 8)),
	OPCODES(3, TNT,        TNT, BAD),
	OPCODES(5, TNT,        TNT, OP(MTC, 2)),
	OPCODES(7, TNT,        TNT, BAD),
	OPCODES(7, TNT,        TNT, OP(MODE, 0)),
	OPCODES(0, TNT,        TNT, BAD),
	OPCODES(9, TNT,        TNT, OP(TRIG, 0)),
	OPCODES(0, TNT,        TNT, BAD),
};

/* By the byte after 0x02. The gaps, which read as PAD, are unknown opcodes. */
static const struct tv_pt_opcode extended_opcodes[256] = {
	[0x03] = OP(CBR, 4),    [0x13] = OP(CFE, 4),    [0x22] = OP(PWRE, 4),
	[0x23] = OP(PSBEND, 2), [0x33] = OP(BEP, 2),    [0xb3] = OP(BEP, 2),
	[0x43] = OP(PIP, 8),    [0x53] = OP(EVD, 11),   [0x62] = OP(EXSTOP, 2),
	[0xe2] = OP(EXSTOP, 2), [0x63] = OP(BBP, 3),    [0x73] = OP(TMA, 7),
	[0x82] = OP(PSB, 16),   [0x83] = OP(STOP, 2),   [0xa2] = OP(PWRX, 7),
	[0xa3] = OP(TNT64, 8),  [0xc2] = OP(MWAIT, 10), [0xc3] = OP(MNT, 11),
	[0xc8] = OP(VMCS, 7),   [0xf3] = OP(OVF, 2),
	[0x12] = OP(PTW, 6),    [0x32] = OP(PTW, 10),   [0x52] = OP(PTW, 0), [0x72] = OP(PTW, 0),
	[0x92] = OP(PTW, 6),    [0xb2] = OP(PTW, 10),   [0xd2] = OP(PTW, 0), [0xf2] = OP(PTW, 0),
};
/* clang-format on */

static const struct {
	const char *name, *meaning;
	bool keeps_block;
} types[] = {
#define X(type, name, keeps_block, meaning) { #name, meaning, keeps_block },
	TV_PT_TYPES(X)
#undef X
};

const char *tv_pt_type_name(enum tv_pt_type type)
{
	return types[type].name;
}

const char *tv_pt_type_meaning(enum tv_pt_type type)
{
	return types[type].meaning;
}

static enum tv_pt_status identify_extended(struct tv_pt_opcode *op, const u8 *bytes, size_t size)
{
	if (size < 2)
		return TV_PT_EOS;
	*op = extended_opcodes[bytes[1]];
	if (op->type == TV_PT(MNT) && size > 2 && bytes[2] != 0x88)
		return TV_PT_BAD_OPC;
	if (op->type == TV_PT(PAD))
		return TV_PT_BAD_OPC;
	return op->size ? TV_PT_OK : TV_PT_BAD_PACKET;
}

/* After its first byte, a CYC goes on for as long as bit 0 is set. */
static enum tv_pt_status identify_long_cyc(struct tv_pt_opcode *op, const u8 *bytes, size_t size)
{
	/* NOLINTNEXTLINE(bugprone-too-small-loop-variable): it ends at MAX_CYC_SIZE */
	for (op->size = 2; op->size <= size; op->size++) {
		if (op->size > MAX_CYC_SIZE)
			return TV_PT_BAD_PACKET;
		if (!(bytes[op->size - 1] & 1))
			return TV_PT_OK;
	}
	return TV_PT_EOS;
}

/* Completes an opcode whose first byte gave no size. */
static enum tv_pt_status identify(struct tv_pt_opcode *op, const u8 *bytes, size_t size)
{
	switch (op->type) {
	case EXTENDED:
		return identify_extended(op, bytes, size);
	case TV_PT(CYC):
		return identify_long_cyc(op, bytes, size);
	case TV_PT(MODE):
		op->size = 2;
		return TV_PT_OK;
	case TV_PT(TRIG):
		op->size = size > 1 && bytes[1] & 0x40 ? 5 : 3;
		return TV_PT_OK;
	case UNKNOWN:
		return TV_PT_BAD_OPC;
	default: /* a reserved IP compression */
		return TV_PT_BAD_PACKET;
	}
}

static bool payload_is_valid(const struct tv_pt_packet *packet)
{
	const u8 *bytes = packet->bytes;

	switch (packet->type) {
	case TV_PT(PSB):
		return tv_pt_is_psb(bytes);
	case TV_PT(TMA):
		return !(tv_pt_payload(packet, 0, 7) & TV_PT_TMA_RESERVED);
	case TV_PT(MODE):
		return bytes[1] >> 5 <= 1;
	case TV_PT(TNT64): /* a stop bit, and at least one branch below it */
		return tv_pt_payload(packet, 2, 6) > 1;
	default:
		return true;
	}
}

enum tv_pt_status tv_pt_decode(struct tv_pt_packet *packet, const u8 *bytes, size_t size,
			       u8 *bip_size)
{
	struct tv_pt_opcode op;

	if (!size)
		return TV_PT_EOS;
	op = tv_pt_opcodes[bytes[0]];
	if (*bip_size && (bytes[0] & 7) == 4)
		op = (struct tv_pt_opcode)OP(BIP, *bip_size);
	if (!op.size) {
		const enum tv_pt_status status = identify(&op, bytes, size);

		if (status)
			return status;
	}
	if (op.size > size)
		return TV_PT_EOS;

	*packet = (struct tv_pt_packet){ bytes, op.type, op.size };
	if (!payload_is_valid(packet))
		return TV_PT_BAD_PACKET;
	if (op.type == TV_PT(BBP))
		*bip_size = bytes[2] & 0x80 ? 5 : 9;
	else if (*bip_size && !types[op.type].keeps_block)
		*bip_size = 0;
	return TV_PT_OK;
}
