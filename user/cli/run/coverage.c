// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>

#include "cli/run/coverage.h"

#define LONGEST_PATH 128

void coverage_gap(struct coverage *coverage, const struct file *file, const char *reason)
{
	const char *path = file ? file->path : "";
	char gap[sizeof(coverage->gaps[0])];

	snprintf(gap, sizeof(gap), "%.*s%s%s", LONGEST_PATH,
		 strlen(path) > LONGEST_PATH ? basename(path) : path, file ? ": " : "", reason);
	for (size_t i = 0; i < coverage->nr_gaps; i++) {
		if (!strcmp(coverage->gaps[i], gap))
			return;
	}
	if (coverage->nr_gaps < MAX_GAPS)
		memcpy(coverage->gaps[coverage->nr_gaps++], gap, sizeof(gap));
	else
		coverage->has_more_gaps = true;
}

void coverage_report(const struct coverage *coverage, struct tv_counters *set)
{
	const char *name = tv_domain_name(coverage->domain);

	if (coverage->method && (coverage->has_watched || !coverage->nr_gaps)) {
		struct tv_source *source =
			tv_counters_add_source(set, name, coverage->method, NULL);

		if (source)
			source->missed = coverage->missed;
	}
	for (size_t i = 0; i < coverage->nr_gaps; i++)
		tv_counters_add_source(set, name, coverage->method, coverage->gaps[i]);
	if (coverage->has_more_gaps)
		tv_counters_add_source(set, name, coverage->method,
				       "more files than are listed here");
}
