// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <sys/param.h>

#include "lib/scan/timeline.h"

static unsigned int nr_used(const struct tv_timeline *line)
{
	return line->used ? (line->high >> line->shift) - (line->low >> line->shift) + 1 : 0;
}

static void widen(struct tv_timeline *line)
{
	u16 wider[TV_TIMELINE_BUCKETS] = {};

	for (unsigned int i = 0; i < nr_used(line); i++) {
		const u64 bucket = (line->low >> line->shift) + i;

		wider[bucket / 2 % TV_TIMELINE_BUCKETS] |=
			line->buckets[bucket % TV_TIMELINE_BUCKETS];
	}
	memcpy(line->buckets, wider, sizeof(wider));
	line->shift++;
}

void tv_timeline_mark(struct tv_timeline *line, u64 place, u16 marks)
{
	const u64 low = line->used ? MIN(line->low, place) : place, high = MAX(line->high, place);

	while ((high >> line->shift) - (low >> line->shift) >= TV_TIMELINE_BUCKETS)
		widen(line);
	line->used = true;
	line->low = low;
	line->high = high;
	line->buckets[(place >> line->shift) % TV_TIMELINE_BUCKETS] |= marks;
}

void tv_timeline_render(const struct tv_timeline *line, u64 first, u64 last, u16 *cells,
			unsigned int nr_cells)
{
	for (unsigned int i = 0; i < nr_used(line); i++) {
		const u64 bucket = (line->low >> line->shift) + i;
		const u64 place = MAX(MAX(bucket << line->shift, line->low), first);
		const double share = (place - first) / ((double)(last - first) + 1);

		cells[(unsigned int)MIN(share * nr_cells, nr_cells - 1)] |=
			line->buckets[bucket % TV_TIMELINE_BUCKETS];
	}
}
