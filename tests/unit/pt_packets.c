// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Single packets: every pair of first bytes against libipt, and then against each classifier. */
#include "lib/aux/pt/fields.h"
#include "lib/aux/pt/simd/lanes.h"
#include "pt_oracle.h"
#include "pt_result.h"

static u64 seed = 1;

static void describe_tnt(char *text, const struct pt_packet_tnt *tnt)
{
	text = stpcpy(text, " branches=");
	for (int bit = tnt->bit_size - 1; bit >= 0; bit--)
		text = stpcpy(text, tnt->payload >> bit & 1 ? "T" : "N");
}

/* The start of what tv_pt_format() should say, from libipt's payload. */
static void describe(char *text, const struct pt_packet *packet)
{
	const typeof(packet->payload) *p = &packet->payload;

	*text = '\0';
	switch (packet->type) {
	case ppt_fup:
	case ppt_tip:
	case ppt_tip_pge:
	case ppt_tip_pgd:
		if (p->ip.ipc)
			sprintf(text, " ip=0x%lx ipbytes=%d",
				p->ip.ip | (p->ip.ipc == 3 && p->ip.ip >> 47 ? 0xffffUL << 48 : 0),
				p->ip.ipc);
		break;
	case ppt_tnt_8:
	case ppt_tnt_64:
		describe_tnt(text, &p->tnt);
		break;
#define SAY(type, ...)                      \
	case ppt_##type:                    \
		sprintf(text, __VA_ARGS__); \
		break
		SAY(pip, " cr3=0x%lx nr=%d", p->pip.cr3, p->pip.nr);
		SAY(vmcs, " base=0x%lx", p->vmcs.base);
		SAY(cbr, " ratio=%d", p->cbr.ratio);
		SAY(tsc, " tsc=0x%lx", p->tsc.tsc);
		SAY(tma, " ctc=0x%x fc=0x%x", p->tma.ctc, p->tma.fc);
		SAY(mtc, " ctc=0x%x", p->mtc.ctc);
		SAY(cyc, " cycles=%lu", p->cyc.value);
		SAY(mnt, " payload=0x%lx", p->mnt.payload);
		SAY(exstop, " fup=%d", p->exstop.ip);
		SAY(mwait, " hints=0x%x ext=0x%x", p->mwait.hints, p->mwait.ext);
		SAY(pwre, " state=%d sub_state=%d ", p->pwre.state, p->pwre.sub_state);
		SAY(pwrx, " last=%d deepest=%d ", p->pwrx.last, p->pwrx.deepest);
		SAY(ptw, " payload=0x%lx fup=%d", p->ptw.payload, p->ptw.ip);
	default:
		break;
	}
}

static void check_packet(struct pt_packet_decoder *decoder, size_t offset, const u8 *bytes,
			 size_t size)
{
	char got[TV_PT_TEXT_SIZE], want[TV_PT_TEXT_SIZE];
	struct tv_pt_packet ours;
	struct pt_packet theirs;
	u64 last_ip = 0;
	u8 bip_size = 0;
	const enum tv_pt_status status = tv_pt_decode(&ours, bytes, size, &bip_size);
	int their_size;

	if (is_newer_opcode(bytes, size))
		return;
	check(!pt_pkt_sync_set(decoder, offset));
	their_size = pt_pkt_next(decoder, &theirs, sizeof(theirs));
	check_that(their_size == (status ? -(int)status : (int)ours.size),
		   "%02x %02x, %zu bytes: libipt says %d", bytes[0], bytes[size > 1], size,
		   their_size);
	if (status)
		return;
	check_eq(ours.type, oracle_types[theirs.type]);
	describe(want, &theirs);
	tv_pt_format(got, &ours, &last_ip, TV_PT_TEXT);
	check_that(!strncmp(got, want, strlen(want)), "'%s' is not '%s'", got, want);
}

/* Payloads that are random, all zeros, all ones, or small. */
static void fill(u8 *bytes, size_t size, unsigned int pair)
{
	const u8 keep = "\xff\xff\x00\x01"[random_below(&seed, 4)];
	const u8 set = "\0\0\0\1"[random_below(&seed, 4)];

	for (size_t i = 0; i < size; i++)
		bytes[i] = (random_next(&seed) & keep) | set;
	bytes[0] = pair >> 8;
	if (size > 1)
		bytes[1] = pair;
	if (size > 2 && pair == 0x02c3 && keep == 0xff)
		bytes[2] = 0x88;
}

static void check_against_libipt(void)
{
	u8 buffer[TV_PT_MAX_SIZE] = {};
	struct pt_packet_decoder *decoder = oracle_decoder(buffer, sizeof(buffer));

	for (unsigned int pair = 0; pair <= 0xffff; pair++) {
		for (int tries = pair >> 8 == 2 ? 200 : 4; tries; tries--) {
			const size_t offset = tries % 2 ? 0 : random_below(&seed, sizeof(buffer));

			fill(buffer + offset, sizeof(buffer) - offset, pair);
			check_packet(decoder, offset, buffer + offset, sizeof(buffer) - offset);
		}
	}
	pt_pkt_free_decoder(decoder);
}

/* The classifiers' tables rest on which bits can matter, so try them all, each behind a PSB. */
static void check_classifiers(void)
{
	const size_t slot = 2 * TV_PT_MAX_SIZE, size = slot << 16;
	u8 *bytes = calloc(1, size);
	struct pt_result want, got;

	for (unsigned int pair = 0; pair <= 0xffff; pair++)
		fill(mempcpy(bytes + pair * slot, tv_pt_psb, TV_PT_PSB_SIZE), 3, pair);
	tv_pt_stream_feed(result_begin(&want), bytes, size, NULL);
	for (enum tv_isa isa = TV_ISA_PORTABLE; isa < TV_NR_ISAS; isa++) {
		struct tv_pt_lanes *lanes = tv_pt_lanes_new(tv_pt_classifier(isa));

		tv_pt_stream_feed(result_begin(&got), bytes, size, lanes);
		check_that(same_result(&got, &want), "%s differs", tv_isa_name(isa));
		free(lanes);
	}
	free(bytes);
}

int main(void)
{
	check_against_libipt();
	check_classifiers();
	return 0;
}
