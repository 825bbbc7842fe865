// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Usage: iptscan TRACE...
 *
 * A pt_pkt_next() loop on libipt, as judge and as peer. Prints what `tracevet scan --json` should
 * have under "pt" for these raw traces together.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../unit/pt_oracle.h"
#include "lib/base/json.h"

int main(int argc, char **argv)
{
	struct tv_json json = { .out = stdout };
	struct tv_pt_stream stream = {};

	for (int i = 1; i < argc; i++) {
		const int fd = open(argv[i], O_RDONLY);
		const size_t size = lseek(fd, 0, SEEK_END);
		const u8 *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED | MAP_POPULATE, fd, 0);

		check_that(bytes != MAP_FAILED, "%s: %m", argv[i]);
		oracle_scan(&stream, bytes, size);
	}
	tv_json_object(&json, NULL);
	tv_json_object(&json, "packets");
	for (enum tv_pt_type type = 0; type < TV_PT_NR_TYPES; type++) {
		if (stream.counts.packets[type])
			tv_json_u64(&json, tv_pt_type_name(type), stream.counts.packets[type]);
	}
	tv_json_object_end(&json);
	tv_json_object(&json, "errors");
	tv_json_u64(&json, "bad_opc", stream.counts.bad_opc);
	tv_json_u64(&json, "bad_packet", stream.counts.bad_packet);
	tv_json_object_end(&json);
	tv_json_object_end(&json);
	return 0;
}
