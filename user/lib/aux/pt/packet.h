/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The one definition of Intel PT's packets. Every faster path takes its tables from
 * tv_pt_decode(), and hands it whatever those tables cannot settle.
 */
#ifndef TV_PT_PACKET_H
#define TV_PT_PACKET_H

#include <endian.h>

#include <tracevet/types.h>

/* X(TYPE, name, whether it may stand inside a block of BIP packets, meaning) */
#define TV_PT_TYPES(X)                                                      \
	X(PAD, pad, true, "padding")                                        \
	X(PSB, psb, false, "a point at which a decoder can start")          \
	X(PSBEND, psbend, false, "the end of the state that follows a PSB") \
	X(FUP, fup, true, "the address at which an event took place")       \
	X(TIP, tip, false, "the target of an indirect branch or interrupt") \
	X(TIP_PGE, tip_pge, false, "tracing starts")                        \
	X(TIP_PGD, tip_pgd, false, "tracing stops")                         \
	X(TNT8, tnt8, false, "up to 6 branches, taken or not")              \
	X(TNT64, tnt64, false, "up to 47 branches, taken or not")           \
	X(MODE, mode, false, "the execution mode or transaction state")     \
	X(PIP, pip, false, "a change of address space")                     \
	X(VMCS, vmcs, false, "a change of virtual CPU")                     \
	X(CBR, cbr, true, "the ratio of core clock to bus clock")           \
	X(TSC, tsc, true, "the time stamp counter")                         \
	X(TMA, tma, true, "how TSC and MTC line up")                        \
	X(MTC, mtc, true, "a tick of the crystal clock")                    \
	X(CYC, cyc, true, "core cycles since the last CYC")                 \
	X(STOP, stop, false, "execution entered a TraceStop region")        \
	X(OVF, ovf, false, "the CPU dropped packets")                       \
	X(MNT, mnt, true, "model-specific maintenance data")                \
	X(EXSTOP, exstop, true, "execution stopped for a power event")      \
	X(MWAIT, mwait, false, "an MWAIT asked for a deeper C-state")       \
	X(PWRE, pwre, true, "entry to a deeper C-state")                    \
	X(PWRX, pwrx, true, "return from a deeper C-state")                 \
	X(PTW, ptw, false, "the operand of a PTWRITE")                      \
	X(CFE, cfe, false, "a control-flow event, such as an interrupt")    \
	X(EVD, evd, false, "data for the next CFE")                         \
	X(TRIG, trig, true, "a counter or breakpoint trigger fired")        \
	X(BBP, bbp, true, "the start of a block, such as a PEBS record")    \
	X(BIP, bip, true, "an item of a block")                             \
	X(BEP, bep, false, "the end of a block")

enum tv_pt_type {
#define X(type, ...) TV_PT_##type##_PACKET,
	TV_PT_TYPES(X)
#undef X
	TV_PT_NR_TYPES
};

/* TV_PT(TIP) is the type of a TIP packet. */
#define TV_PT(type) TV_PT_##type##_PACKET

/* Those of a packet are libipt's numbers, so tv_code_name(TV_DOMAIN_IPT, status) names them. */
enum tv_pt_status {
	TV_PT_OK = 0,
	TV_PT_BAD_OPC = 4,
	TV_PT_BAD_PACKET = 5,
	TV_PT_EOS = 7, /* the bytes end inside the packet */

	/* Faults of a stream whose packets are all valid. */
	TV_PT_NO_PSBEND,
	TV_PT_NO_PSB,
	TV_PT_ZERO_RUN,
};

#define TV_PT_PSB_SIZE 16
#define TV_PT_MAX_SIZE TV_PT_PSB_SIZE

extern const u8 tv_pt_psb[TV_PT_PSB_SIZE];

struct tv_pt_packet {
	const u8 *bytes;
	enum tv_pt_type type;
	unsigned int size;
};

/*
 * Decodes the packet at the start of @bytes. Inside a block some TNT opcodes mean BIP, so
 * @bip_size carries that state from packet to packet; it starts as 0. Where only the payload is at
 * fault, @packet is filled in all the same.
 */
enum tv_pt_status tv_pt_decode(struct tv_pt_packet *packet, const u8 *bytes, size_t size,
			       u8 *bip_size);

/* Whether a packet may stand between a PSB and its PSBEND, where the CPU tells its state. */
static inline bool tv_pt_tells_state(enum tv_pt_type type)
{
	const u64 types = 1ULL << TV_PT(PAD) | 1ULL << TV_PT(FUP) | 1ULL << TV_PT(MODE) |
			  1ULL << TV_PT(PIP) | 1ULL << TV_PT(VMCS) | 1ULL << TV_PT(CBR) |
			  1ULL << TV_PT(TSC) | 1ULL << TV_PT(TMA) | 1ULL << TV_PT(MTC) |
			  1ULL << TV_PT(CYC) | 1ULL << TV_PT(MNT) | 1ULL << TV_PT(TRIG);

	return types >> type & 1;
}

const char *tv_pt_type_name(enum tv_pt_type type);
const char *tv_pt_type_meaning(enum tv_pt_type type);

/* The little-endian number in @size bytes of @packet, from @offset. */
static inline u64 tv_pt_payload(const struct tv_pt_packet *packet, unsigned int offset,
				unsigned int size)
{
	u64 value = 0;

	while (size--)
		value = value << 8 | packet->bytes[offset + size];
	return value;
}

#define TV_PT_TMA_RESERVED 0x00fe00ff00000000 /* of the whole packet */

/* These two have no branches, and read TV_PT_MAX_SIZE bytes at most. */
static inline bool tv_pt_is_psb(const u8 *bytes)
{
	u64 half[2];

	memcpy(half, bytes, sizeof(half));
	return (half[0] == half[1]) & (le64toh(half[0]) == 0x8202820282028202);
}

static inline bool tv_pt_is_tma(const u8 *bytes)
{
	u64 word;

	memcpy(&word, bytes, sizeof(word));
	return (le64toh(word) & (TV_PT_TMA_RESERVED | 0xffff)) == 0x7302;
}

struct tv_pt_opcode {
	u8 type;
	u8 size; /* 0 where the opcode alone does not make a valid packet */
};

/* What a first byte says, outside a block. */
extern const struct tv_pt_opcode tv_pt_opcodes[256];

#endif
