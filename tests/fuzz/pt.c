// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Every classifier agrees with the scalar decoder, wherever the input is split; all of it formats. */
#include "../unit/pt_result.h"
#include "lib/aux/pt/fields.h"
#include "lib/aux/pt/simd/lanes.h"

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size);

static void format(struct tv_pt_stream *stream __attribute__((unused)),
		   const struct tv_pt_packet *packet, u64 offset)
{
	char text[TV_PT_TEXT_SIZE];

	tv_pt_format(text, packet, &offset, TV_PT_JSON);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	const size_t split = size ? bytes[size - 1] * size / 256 : 0;
	struct pt_result want, got;
	struct tv_pt_stream *stream = result_begin(&want);

	stream->listener.packet = format;
	tv_pt_stream_feed(stream, bytes, size, NULL);
	tv_pt_stream_break(stream, 0);
	for (enum tv_isa isa = 0; isa < TV_NR_ISAS; isa++) {
		static struct tv_pt_lanes *lanes[TV_NR_ISAS];

		if (!lanes[isa])
			lanes[isa] = tv_pt_lanes_new(tv_pt_classifier(isa));
		stream = result_begin(&got);
		tv_pt_stream_feed(stream, bytes, split, lanes[isa]);
		tv_pt_stream_feed(stream, bytes + split, size - split, lanes[isa]);
		tv_pt_stream_break(stream, 0);
		if (!same_result(&got, &want))
			abort();
	}
	return 0;
}
