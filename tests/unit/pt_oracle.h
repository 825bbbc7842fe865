/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What libipt makes of a stream, in tracevet's terms. Link with -lipt. */
#ifndef TESTS_UNIT_PT_ORACLE_H
#define TESTS_UNIT_PT_ORACLE_H

#include <intel-pt.h>

#include "check.h"
#include "lib/aux/pt/stream.h"

static const u8 oracle_types[] = {
	[ppt_pad] = TV_PT(PAD),		[ppt_psb] = TV_PT(PSB),	   [ppt_psbend] = TV_PT(PSBEND),
	[ppt_fup] = TV_PT(FUP),		[ppt_tip] = TV_PT(TIP),	   [ppt_tip_pge] = TV_PT(TIP_PGE),
	[ppt_tip_pgd] = TV_PT(TIP_PGD), [ppt_tnt_8] = TV_PT(TNT8), [ppt_tnt_64] = TV_PT(TNT64),
	[ppt_mode] = TV_PT(MODE),	[ppt_pip] = TV_PT(PIP),	   [ppt_vmcs] = TV_PT(VMCS),
	[ppt_cbr] = TV_PT(CBR),		[ppt_tsc] = TV_PT(TSC),	   [ppt_tma] = TV_PT(TMA),
	[ppt_mtc] = TV_PT(MTC),		[ppt_cyc] = TV_PT(CYC),	   [ppt_stop] = TV_PT(STOP),
	[ppt_ovf] = TV_PT(OVF),		[ppt_mnt] = TV_PT(MNT),	   [ppt_exstop] = TV_PT(EXSTOP),
	[ppt_mwait] = TV_PT(MWAIT),	[ppt_pwre] = TV_PT(PWRE),  [ppt_pwrx] = TV_PT(PWRX),
	[ppt_ptw] = TV_PT(PTW),
};

/* TRIG, CFE, EVD, BBP and BEP, which libipt 2.0 does not know. */
static inline bool is_newer_opcode(const u8 *bytes, size_t size)
{
	return bytes[0] == 0xd9 ||
	       (size > 1 && bytes[0] == 2 && bytes[1] && strchr("\x13\x53\x63\x33\xb3", bytes[1]));
}

static inline struct pt_packet_decoder *oracle_decoder(const u8 *bytes, size_t size)
{
	const struct pt_config config = { .size = sizeof(config),
					  .begin = (u8 *)bytes,
					  .end = (u8 *)bytes + size };
	struct pt_packet_decoder *decoder = pt_pkt_alloc_decoder(&config);

	check(decoder);
	return decoder;
}

/* What libipt's flow decoders take between a PSB and its PSBEND. */
static inline bool oracle_is_header(enum pt_packet_type type)
{
	return type == ppt_pad || type == ppt_fup || type == ppt_mode || type == ppt_pip ||
	       type == ppt_vmcs || type == ppt_cbr || type == ppt_tsc || type == ppt_tma ||
	       type == ppt_mtc || type == ppt_cyc || type == ppt_mnt;
}

static inline void oracle_report(struct tv_pt_stream *stream, struct pt_packet_decoder *decoder,
				 struct tv_pt_finding *finding, int status, unsigned int back)
{
	uint64_t offset;

	pt_pkt_get_offset(decoder, &offset);
	finding->status = status;
	finding->offset = offset - back;
	if (stream->listener.finding)
		stream->listener.finding(stream, finding);
}

/* Fills in @stream's counts and calls its listener. Returns false if it met a newer packet. */
static inline bool oracle_scan(struct tv_pt_stream *stream, const u8 *bytes, size_t size)
{
	struct pt_packet_decoder *decoder = oracle_decoder(bytes, size);
	struct tv_pt_finding finding = { .tsc = TV_PT_NO_TSC };
	int status = pt_pkt_sync_forward(decoder);
	bool knew_all = true, in_psb = false;

	while (status != -pte_eos) {
		struct pt_packet packet;

		status = pt_pkt_next(decoder, &packet, sizeof(packet));
		if (status == -pte_eos)
			break;
		if (status >= 0) {
			stream->counts.packets[oracle_types[packet.type]]++;
			if (packet.type == ppt_tsc)
				finding.tsc = packet.payload.tsc.tsc;
			if (oracle_is_header(packet.type))
				continue;
			if (packet.type == ppt_ovf)
				oracle_report(stream, decoder, &finding, TV_PT_OK, status);
			else if (in_psb && packet.type != ppt_psbend)
				oracle_report(stream, decoder, &finding, TV_PT_NO_PSBEND, status);
			in_psb = packet.type == ppt_psb;
			continue;
		}
		oracle_report(stream, decoder, &finding, -status, 0);
		stream->counts.bad_opc += status == -pte_bad_opc;
		stream->counts.bad_packet += status == -pte_bad_packet;
		knew_all &= !is_newer_opcode(bytes + finding.offset, size - finding.offset);
		in_psb = false;
		status = pt_pkt_sync_forward(decoder);
	}
	pt_pkt_free_decoder(decoder);
	return knew_all;
}

#endif
