// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Where a packet starts depends on every packet before it, but a decoder that starts anywhere soon
 * falls into step. So a chunk is cut into lanes, one for each byte of a vector, and all are decoded
 * at once, a row at a time. Each lane starts early, in its neighbour's bytes:
 *
 *	chunk	|     lane 0     |     lane 1     |     lane 2     | ...
 *	     ....----------------    ....----------------
 *	     warm-up         ....----------------
 *
 * 1. classifier->mark() writes a code into each cell at which the lane thinks that a packet starts.
 * 2. This file visits, in order, the places where that may be wrong: a lane that was entered
 *    otherwise than its neighbour was left, and a packet that is rare or has a payload to check.
 *    From there the scalar decoder takes over, and erases the cells that it passes, until it
 *    stands on a marked cell again. All errors and overflows are found this way.
 * 3. classifier->count() counts the cells that remain.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "lib/aux/pt/simd/classify.h"
#include "lib/aux/pt/simd/lanes.h"
#include "lib/aux/pt/simd/psb.h"

#define TSC_OPCODE 0x19

/* Bytes that stand for their kind when the tables are derived. */
#define VMCS_OPCODE 0xc8 /* the commonest of the other extended opcodes */
#define MNT_THIRD_BYTE 0x88
#define ANY_TNT8 0x04
#define SHORT_CYC (1 << TV_BIT_ODD | 1 << TV_BIT_CYC)
#define LONG_CYC (SHORT_CYC | 1 << TV_BIT_CYC_GOES_ON)
#define CYC_GOES_ON (1 << TV_BIT_ODD)

/* The types that the classifier counts, by class. They bring no finding and start no block. */
static const u8 class_types[TV_CLASS_CHECK] = {
	[1] = TV_PT(PAD), TV_PT(TNT8), TV_PT(TIP), TV_PT(TIP_PGE), TV_PT(TIP_PGD),
	TV_PT(FUP),	  TV_PT(MODE), TV_PT(TSC), TV_PT(MTC),	   TV_PT(CYC),
	TV_PT(PSBEND),	  TV_PT(PIP),  TV_PT(CBR), TV_PT(PTW),
};

struct tv_pt_lanes {
	const struct tv_pt_classifier *classifier;
	struct tv_pt_codes codes;
	struct tv_pt_psb_shapes shapes;

	/* Positions count from the chunk's first byte. */
	struct tv_pt_cursor *cur;
	ptrdiff_t size;
	ptrdiff_t settled; /* where the scalar decoder last handed back; -1 before it has run */
	ptrdiff_t timed; /* the stream's TSC is right up to here */

	/* A bit for each row at which the scalar decoder must look; all clear between chunks. */
	u64 doubts[TV_MAX_LANES][howmany(TV_MAX_ROWS, 64)];
	u64 doubted_lanes;
	/* A lane's PSBs do not overlap. The last entry takes a store that is not kept. */
	u16 psbs[TV_MAX_LANES * TV_MAX_ROWS / TV_PT_PSB_SIZE + 1];
	struct tv_pt_chunk chunk;
};

const struct tv_pt_classifier *tv_pt_classifier(enum tv_isa isa)
{
	static const struct tv_pt_classifier *const classifiers[TV_NR_ISAS] = {
		[TV_ISA_PORTABLE] = &tv_pt_classifier_portable,
#ifdef __x86_64__
		[TV_ISA_AVX2] = &tv_pt_classifier_avx2,
		[TV_ISA_AVX512] = &tv_pt_classifier_avx512,
#endif
	};

	return tv_isa_runs_here(isa) ? classifiers[isa] : NULL;
}

/* The code of a packet that starts with these bytes and goes on with zeros. */
static u8 ask_decoder(u8 first, u8 second, u8 third)
{
	const u8 bytes[TV_PT_MAX_SIZE] = { first, second, third };
	struct tv_pt_packet packet = { .size = 1 };
	unsigned int cls = TV_CLASS_CHECK;
	u8 bip_size = 0;

	if (tv_pt_decode(&packet, bytes, sizeof(bytes), &bip_size) == TV_PT_OK) {
		cls = 1;
		while (cls < TV_CLASS_CHECK && class_types[cls] != packet.type)
			cls++;
	}
	return (packet.size - 1) << TV_CODE_SIZE_SHIFT | cls;
}

static void derive_codes(struct tv_pt_codes *codes)
{
	for (unsigned int high = 0; high < 16; high++) {
		codes->x1[high] = ask_decoder(high << 4 | 0x1, 0, 0);
		codes->x9[high] = ask_decoder(high << 4 | 0x9, 0, 0);
		codes->xd[high] = ask_decoder(high << 4 | 0xd, 0, 0);
		codes->mode[high] = ask_decoder(TV_OP_MODE, high << 4, 0);
		codes->ext_x2[high] = ask_decoder(TV_OP_EXTENDED, high << 4 | 0x2, 0);
		codes->ext_x3[high] = ask_decoder(TV_OP_EXTENDED, high << 4 | 0x3, MNT_THIRD_BYTE);
	}
	codes->ext_other = ask_decoder(TV_OP_EXTENDED, VMCS_OPCODE, 0) | TV_CLASS_CHECK;
	codes->x5 = ask_decoder(0x5, 0, 0);
	codes->pad = ask_decoder(TV_OP_PAD, 0, 0);
	codes->tnt = ask_decoder(ANY_TNT8, 0, 0);
	codes->cyc[0] = ask_decoder(SHORT_CYC, 0, 0);
	codes->cyc[1] = ask_decoder(LONG_CYC, 0, 0);
	codes->cyc[2] = ask_decoder(LONG_CYC, CYC_GOES_ON, 0);
	codes->cyc[3] = ask_decoder(LONG_CYC, CYC_GOES_ON, CYC_GOES_ON) | TV_CLASS_CHECK;
}

struct tv_pt_lanes *tv_pt_lanes_new(const struct tv_pt_classifier *classifier)
{
	struct tv_pt_lanes *lanes;

	if (!classifier)
		return NULL;
	lanes = aligned_alloc(alignof(struct tv_pt_lanes), sizeof(*lanes));
	if (lanes) {
		lanes->classifier = classifier;
		lanes->chunk.expect_cyc = true;
		lanes->chunk.is_copy = false;
		memset(lanes->doubts, 0, sizeof(lanes->doubts));
		derive_codes(&lanes->codes);
		tv_pt_psb_shapes_init(&lanes->shapes);
	}
	return lanes;
}

void tv_pt_lanes_expect_copy(struct tv_pt_lanes *lanes, bool is_copy)
{
	if (lanes)
		lanes->chunk.is_copy = is_copy;
}

static u8 *cell(struct tv_pt_lanes *lanes, unsigned int lane, unsigned int row)
{
	return &lanes->chunk.cells[(TV_WARM_ROWS + row) * lanes->classifier->nr_lanes + lane];
}

static u8 *cell_at(struct tv_pt_lanes *lanes, unsigned int pos)
{
	return cell(lanes, pos / lanes->chunk.nr_rows, pos % lanes->chunk.nr_rows);
}

static const u8 *end_of_bytes(const struct tv_pt_lanes *lanes)
{
	return lanes->cur->bytes + lanes->cur->size;
}

/* Takes back what sifting counted for a mark. */
static void unsift(struct tv_pt_lanes *lanes, const u8 *bytes)
{
	u64 *const counts = lanes->cur->stream->counts.packets;

	counts[TV_PT(TMA)] -= tv_pt_is_tma(bytes);
	if (tv_pt_is_psb(bytes))
		counts[TV_PT(PSB)] -= tv_pt_psb_ends(&lanes->shapes, bytes, end_of_bytes(lanes));
}

static void erase(struct tv_pt_lanes *lanes, ptrdiff_t from, ptrdiff_t to)
{
	const unsigned int nr_rows = lanes->chunk.nr_rows, nr_lanes = lanes->classifier->nr_lanes;

	while (from < to) {
		const unsigned int n = MIN(to - from, nr_rows - (unsigned int)from % nr_rows);
		u8 *const column = cell_at(lanes, from);

		for (unsigned int i = 0; i < n; i++) {
			if ((column[i * nr_lanes] & TV_CODE_CLASS_MASK) == TV_CLASS_CHECK)
				unsift(lanes, lanes->chunk.bytes + from + i);
			column[i * nr_lanes] = 0;
		}
		from += n;
	}
}

/* Brings the stream's TSC up to @pos, since the classifier reads no payloads. */
static void catch_up_tsc(struct tv_pt_lanes *lanes, ptrdiff_t pos)
{
	const u8 *const bytes = lanes->chunk.bytes, *const from = bytes + lanes->timed;
	struct tv_pt_packet tsc = { .bytes = bytes + pos };

	while ((tsc.bytes = memrchr(from, TSC_OPCODE, tsc.bytes - from))) {
		if (*cell_at(lanes, tsc.bytes - bytes)) {
			lanes->cur->stream->state.tsc = tv_pt_payload(&tsc, 1, 7);
			break;
		}
	}
}

/* The cells are right before @from, and the next packet starts at @pos. */
static void redo(struct tv_pt_lanes *lanes, ptrdiff_t from, ptrdiff_t pos)
{
	struct tv_pt_cursor *cur = lanes->cur;
	const ptrdiff_t start = lanes->chunk.bytes - cur->bytes;

	catch_up_tsc(lanes, from);
	cur->pos = start + pos;
	do {
		/* An error moves the cursor back, and a PSB may lie beyond the data. */
		pos = tv_pt_step(cur) ? MAX(pos, (ptrdiff_t)cur->pos - start) : lanes->size;
	} while (pos < lanes->size &&
		 !(tv_pt_is_plain(&cur->stream->state) && (ptrdiff_t)cur->pos - start == pos &&
		   *cell_at(lanes, pos)));
	lanes->settled = lanes->timed = MIN(pos, lanes->size);
	erase(lanes, from, lanes->settled);
}

/* Counts a packet of TV_CLASS_CHECK, if it is a harmless one of the size that its lane took. */
static bool confirm(struct tv_pt_lanes *lanes, ptrdiff_t pos, u8 code)
{
	struct tv_pt_packet packet;
	u8 bip_size = 0;

	if (tv_pt_decode(&packet, lanes->chunk.bytes + pos, TV_PT_MAX_SIZE, &bip_size) ||
	    packet.size != (code >> TV_CODE_SIZE_SHIFT) + 1U || packet.type == TV_PT(OVF) ||
	    packet.type == TV_PT(PSB) || bip_size)
		return false;
	lanes->cur->stream->counts.packets[packet.type]++;
	return true;
}

static void doubt(struct tv_pt_lanes *lanes, unsigned int lane, unsigned int row)
{
	lanes->doubted_lanes |= 1ULL << lane;
	lanes->doubts[lane][row / 64] |= 1ULL << row % 64;
}

/*
 * Counts the marked TMAs and lists the PSBs, which can both be many, and leaves the other marks as
 * doubts. Each round takes one lane of each row, so that no branch depends on how many it has.
 */
static unsigned int sift_marks(struct tv_pt_lanes *lanes)
{
	struct tv_pt_chunk *chunk = &lanes->chunk;
	const unsigned int nr_rows = chunk->nr_rows;
	const u8 *const bytes = chunk->bytes;
	unsigned int psbs = 0, tmas = 0;

	for (unsigned int left = chunk->nr_marks, kept; left; left = kept) {
		kept = 0;
		for (unsigned int i = 0; i < left; i++) {
			const u64 marked = chunk->mark_lanes[i], rest = marked & (marked - 1);
			const unsigned int lane = __builtin_ctzll(marked),
					   row = chunk->mark_rows[i], pos = lane * nr_rows + row;
			const unsigned int psb = tv_pt_is_psb(bytes + pos),
					   tma = tv_pt_is_tma(bytes + pos);

			lanes->psbs[psbs] = pos;
			psbs += psb;
			tmas += tma;
			if (!(psb + tma))
				doubt(lanes, lane, row);
			chunk->mark_lanes[kept] = rest;
			chunk->mark_rows[kept] = row;
			kept += rest != 0;
		}
	}
	lanes->cur->stream->counts.packets[TV_PT(TMA)] += tmas;
	return psbs;
}

/* Counts the listed PSBs that have their PSBEND, and leaves the others as doubts. */
static void sift_psbs(struct tv_pt_lanes *lanes, unsigned int nr_psbs)
{
	const u8 *const bytes = lanes->chunk.bytes, *const end = end_of_bytes(lanes);
	const unsigned int nr_rows = lanes->chunk.nr_rows;
	unsigned int nr_ended = nr_psbs;

	for (unsigned int i = 0; i < nr_psbs; i++) {
		const unsigned int pos = lanes->psbs[i];

		if (!tv_pt_psb_ends(&lanes->shapes, bytes + pos, end)) {
			doubt(lanes, pos / nr_rows, pos % nr_rows);
			nr_ended--;
		}
	}
	lanes->cur->stream->counts.packets[TV_PT(PSB)] += nr_ended;
}

static void settle_lane(struct tv_pt_lanes *lanes, unsigned int lane)
{
	const struct tv_pt_chunk *chunk = &lanes->chunk;
	const ptrdiff_t start = lane * chunk->nr_rows;
	const u8 entry = lane ? chunk->exit[lane - 1] : 0;

	if (lanes->settled < start && chunk->entry[lane] != entry)
		redo(lanes, start, start + (entry >> TV_CODE_SIZE_SHIFT));
	if (!(lanes->doubted_lanes >> lane & 1))
		return;
	for (unsigned int word = 0; word < ARRAY_SIZE(lanes->doubts[0]); word++) {
		for (u64 *doubts = &lanes->doubts[lane][word]; *doubts; *doubts &= *doubts - 1) {
			const unsigned int row = 64 * word + __builtin_ctzll(*doubts);
			const ptrdiff_t pos = start + row;

			if (pos >= lanes->settled && !confirm(lanes, pos, *cell(lanes, lane, row)))
				redo(lanes, pos, pos);
		}
	}
}

static void count_cells(struct tv_pt_lanes *lanes)
{
	u32 counts[TV_NR_CLASSES];

	lanes->classifier->count(&lanes->chunk, counts);
	for (unsigned int cls = 1; cls < TV_CLASS_CHECK; cls++) {
		lanes->cur->stream->counts.packets[class_types[cls]] += counts[cls];
		if (class_types[cls] == TV_PT(TSC) && counts[cls])
			catch_up_tsc(lanes, lanes->size);
	}
}

bool tv_pt_lanes_pass(struct tv_pt_lanes *lanes, struct tv_pt_cursor *cur)
{
	const unsigned int nr_lanes = lanes->classifier->nr_lanes;
	const size_t start = cur->pos, tile_size = nr_lanes * TV_TILE_ROWS;
	const u64 *const cycs = &cur->stream->counts.packets[TV_PT(CYC)], cycs_before = *cycs;
	struct tv_pt_chunk *chunk = &lanes->chunk;

	if (cur->size - start < tile_size + TV_PT_MAX_SIZE)
		return false;
	chunk->bytes = cur->bytes + start;
	chunk->nr_rows =
		MIN((cur->size - start - TV_PT_MAX_SIZE) / tile_size * TV_TILE_ROWS, TV_MAX_ROWS);
	lanes->cur = cur;
	lanes->size = chunk->nr_rows * nr_lanes;
	lanes->settled = -1;
	lanes->timed = 0;
	lanes->doubted_lanes = 0;

	/* mark() prefetches the next chunk, which does nothing until a fault has mapped its pages. */
	(void)*(const volatile u8 *)&cur->bytes[MIN(start + 2 * lanes->size, cur->size - 1)];
	lanes->classifier->mark(chunk, &lanes->codes);
	sift_psbs(lanes, sift_marks(lanes));
	for (unsigned int lane = 0; lane < nr_lanes; lane++)
		settle_lane(lanes, lane);
	count_cells(lanes);
	chunk->expect_cyc = *cycs != cycs_before;
	if (lanes->settled < lanes->size)
		cur->pos = start + lanes->size + (chunk->exit[nr_lanes - 1] >> TV_CODE_SIZE_SHIFT);
	return true;
}
