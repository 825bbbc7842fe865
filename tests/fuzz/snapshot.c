// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A snapshot that is accepted must also survive being written and read again. */
#include <stdlib.h>

#include "lib/counters/prometheus.h"
#include "lib/counters/snapshot.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

static int parse(struct tv_counters *set, const void *data, size_t size)
{
	struct tv_error err;
	struct tv_text text;
	int ret;

	if (tv_text_copy(&text, data, size, "input", &err))
		return -1;
	ret = tv_snapshot_read(set, &text, TV_VIEW_TOTALS, &err);
	tv_text_free(&text);
	return ret;
}

static void rewrite(const struct tv_counters *set)
{
	struct tv_counters again = { 0 };
	struct tv_error err;
	char *bytes;
	size_t size;
	FILE *out = open_memstream(&bytes, &size);

	tv_snapshot_write(out, set, TV_VIEW_TOTALS, 0);
	tv_snapshot_write(out, set, TV_FILE_SOURCES, 0);
	fflush(out);
	if (parse(&again, bytes, size) || again.nr_rows != set->nr_rows ||
	    tv_counters_subtract(&again, set, &err) || tv_counters_have_finding(&again))
		abort();
	tv_prometheus_write(out, set);
	fclose(out);
	free(bytes);
	tv_counters_free(&again);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct tv_counters set = { 0 };

	if (!parse(&set, data, size))
		rewrite(&set);
	tv_counters_free(&set);
	return 0;
}
