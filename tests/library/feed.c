// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Usage: feed COMMAND. Prints what the whole host lost during it, ring buffers included. */
#include <stdio.h>
#include <stdlib.h>

#include <libtracevet.h>

int main(int argc, char **argv)
{
	const struct tracevet_feed_options options = { sizeof(options), TRACEVET_WITH_RINGBUFS,
						       false };
	struct tracevet_feed *feed = tracevet_feed_new(&options, NULL);
	const struct tracevet_counter *row;
	struct tracevet_counters *counters;

	tracevet_counters_free(tracevet_feed_read(feed, NULL));
	counters = argc == 2 && !system(argv[1]) ? tracevet_feed_read(feed, NULL) : NULL;
	if (!counters)
		return 2;
	for (size_t i = 0; (row = tracevet_counters_row(counters, i)); i++) {
		if (row->is_finding)
			printf("counted %s=%lu\n", row->labels->value, row->count);
	}
	tracevet_counters_free(counters);
	tracevet_feed_free(feed);
	return 0;
}
