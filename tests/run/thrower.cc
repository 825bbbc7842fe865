// SPDX-License-Identifier: GPL-2.0-only OR MIT
// Throws out of libipt's memory callback, then has an error that must still be counted.
#include <cstdio>
#include <intel-pt.h>

static int read_memory(uint8_t *, size_t, const pt_asid *, uint64_t, void *)
{
	throw 1;
}

int main()
{
	// PSB, MODE.Exec, FUP 0x1000, PSBEND
	uint8_t trace[] = "\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82"
			  "\x99\x01\x7d\x00\x10\x00\x00\x00\x00\x02\x23";
	pt_config config = { sizeof(config), trace, trace + sizeof(trace) };
	pt_insn_decoder *decoder = pt_insn_alloc_decoder(&config);
	pt_event event;
	pt_insn insn;

	pt_image_set_callback(pt_insn_get_image(decoder), read_memory, nullptr);
	try {
		int status = pt_insn_sync_forward(decoder);

		while (status >= 0 && status & pts_event_pending)
			status = pt_insn_event(decoder, &event, sizeof(event));
		pt_insn_next(decoder, &insn, sizeof(insn));
	} catch (int) {
		puts("# caught");
	}
	printf("pt_insn_next %d\n", -pt_insn_next(decoder, nullptr, 0));
}
