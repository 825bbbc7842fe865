// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "lib/scan/sniff.h"

const char *tv_sniff_container(const u8 *start, size_t size)
{
	static const struct {
		unsigned int offset;
		const char *magic, *what;
	} containers[] = {
		{ 0, "\177ELF", "an ELF file, not a trace" },
		{ 0, "!<arch>\n", "an ar archive, not a trace" },
		{ 0, "\x1f\x8b\x08", "compressed with gzip; pipe it through zcat" },
		{ 0, "\x28\xb5\x2f\xfd", "compressed with zstd; pipe it through zstdcat" },
		{ 0, "\3757zXZ", "compressed with xz; pipe it through xzcat" },
		{ 0, "\x04\x22\x4d\x18", "compressed with lz4; pipe it through lz4cat" },
		{ 0, "BZh",
		  "compressed with bzip2; unpack it first. A .tar.bz2 from 'perf archive' has the "
		  "programs that ran, and has the recording only if it was made with --all" },
		{ 0, "PK\3\4", "a zip archive; unpack it first" },
		{ 0, "7z\xbc\xaf\x27\x1c", "a 7z archive; unpack it first" },
		{ 257, "ustar", "a tar archive; unpack it first" },
		{ 0, "\x17\x08\x44tracing", "a trace-cmd recording, which scan does not read" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(containers); i++) {
		const size_t offset = containers[i].offset, length = strlen(containers[i].magic);

		if (offset + length <= size && !memcmp(start + offset, containers[i].magic, length))
			return containers[i].what;
	}
	return NULL;
}

bool tv_is_part_name(const char *name)
{
	return !strncmp(name, "data.", 5) && name[5] && !name[5 + strspn(name + 5, "0123456789")];
}
