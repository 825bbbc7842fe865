// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>

#include "lib/base/append.h"
#include "lib/counters/buffers.h"

#define DEFAULT_MLOCK_KIB 516

const char *tv_perf_sizes(char text[static TV_PERF_SIZES_SIZE], u64 ring, u64 aux)
{
	snprintf(text, TV_PERF_SIZES_SIZE, TV_SIZE_FORMAT, TV_SIZE(ring));
	if (aux)
		tv_append(text, TV_PERF_SIZES_SIZE, "," TV_SIZE_FORMAT, TV_SIZE(aux));
	return text;
}

const char *tv_mlock_command(char text[static TV_SYSCTL_SIZE], u64 ring, u64 aux, u64 page)
{
	const u64 kib = (ring + page + aux) / KIB;

	*text = '\0';
	if (kib > DEFAULT_MLOCK_KIB)
		snprintf(text, TV_SYSCTL_SIZE, "sudo sysctl kernel.perf_event_mlock_kb=%llu", kib);
	return text;
}
