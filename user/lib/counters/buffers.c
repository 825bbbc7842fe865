// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>

#include "lib/base/append.h"
#include "lib/counters/buffers.h"

#define DEFAULT_MLOCK_KIB 516

static void append_size(struct tv_mmap_pages *value, u64 bytes)
{
	unsigned int unit = 0;

	for (bytes >>= 10; bytes && bytes % 1024 == 0 && unit < 2; bytes >>= 10)
		unit++;
	tv_append(value->text, sizeof(value->text), "%s%llu%c", *value->text ? "," : "", bytes,
		  "KMG"[unit]);
}

struct tv_mmap_pages tv_mmap_pages(struct tv_perf_sizes sizes)
{
	struct tv_mmap_pages value = {};

	append_size(&value, sizes.ring);
	if (sizes.aux)
		append_size(&value, sizes.aux);
	return value;
}

const char *tv_mlock_command(char text[static TV_SYSCTL_SIZE], u64 ring, u64 aux, u64 page)
{
	const u64 kib = (ring + page + aux) / KIB;

	*text = '\0';
	if (kib > DEFAULT_MLOCK_KIB)
		snprintf(text, TV_SYSCTL_SIZE, "sudo sysctl kernel.perf_event_mlock_kb=%llu", kib);
	return text;
}
