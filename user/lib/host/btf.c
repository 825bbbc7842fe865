// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The names in the running kernel's type information, which any user may read. */
#include <linux/btf.h>
#include <stdlib.h>

#include "lib/host/trials.h"

static bool strings_have(FILE *btf, const struct btf_header *header, const char *name)
{
	char *strings = malloc(header->str_len);
	const bool found = strings &&
			   !fseek(btf, (long)header->hdr_len + header->str_off, SEEK_SET) &&
			   fread(strings, header->str_len, 1, btf) &&
			   memmem(strings, header->str_len, name, strlen(name) + 1);

	free(strings);
	return found;
}

bool tv_kernel_has_name(const char *name)
{
	FILE *btf = fopen("/sys/kernel/btf/vmlinux", "re");
	struct btf_header header;
	bool found;

	if (!btf)
		return false;
	found = fread(&header, sizeof(header), 1, btf) && header.magic == BTF_MAGIC &&
		strings_have(btf, &header, name);
	fclose(btf);
	return found;
}
