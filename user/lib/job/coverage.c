// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <search.h>
#include <stdint.h>
#include <stdio.h>

#include "lib/job/coverage.h"

#define LONGEST_PATH 128
#define PID_BITS 22

/* A pid is used again, but not within the same tick. The key is a number, and points nowhere. */
static const void *key_of(pid_t pid)
{
	struct tv_proc_status status = { .start_ticks = 0 };

	tv_proc_read_status(pid, &status);
	return (const void *)(uintptr_t)(status.start_ticks << PID_BITS | pid);
}

static int compare_keys(const void *a, const void *b)
{
	return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

bool tv_coverage_has_process(const struct tv_coverage *coverage, pid_t pid)
{
	return tfind(key_of(pid), &coverage->processes, compare_keys);
}

void tv_coverage_add_process(struct tv_coverage *coverage, pid_t pid)
{
	const void *key = key_of(pid);

	if (!tfind(key, &coverage->processes, compare_keys) &&
	    tsearch(key, &coverage->processes, compare_keys))
		coverage->nr_processes++;
}

void tv_coverage_remove_process(struct tv_coverage *coverage, pid_t pid)
{
	if (tdelete(key_of(pid), &coverage->processes, compare_keys))
		coverage->nr_processes--;
}

static bool has_gap(const struct tv_coverage *coverage, const char *gap)
{
	for (size_t i = 0; i < coverage->nr_gaps; i++) {
		if (!strcmp(coverage->gaps[i], gap))
			return true;
	}
	return false;
}

static void add_gap(struct tv_coverage *coverage, const struct tv_binary *file, const char *reason,
		    bool is_major)
{
	const size_t at = is_major ? coverage->nr_major_gaps : coverage->nr_gaps;
	const char *path = file ? file->path : "";
	char gap[sizeof(coverage->gaps[0])];

	snprintf(gap, sizeof(gap), "%.*s%s%s", LONGEST_PATH,
		 strlen(path) > LONGEST_PATH ? basename(path) : path, file ? ": " : "", reason);
	if (has_gap(coverage, gap))
		return;
	if (coverage->nr_gaps < TV_MAX_GAPS)
		coverage->nr_gaps++;
	else
		coverage->has_more_gaps = true;
	if (at == TV_MAX_GAPS) {
		coverage->has_more_major_gaps |= is_major;
		return;
	}
	memmove(coverage->gaps + at + 1, coverage->gaps + at, (TV_MAX_GAPS - at - 1) * sizeof(gap));
	memcpy(coverage->gaps[at], gap, sizeof(gap));
	coverage->nr_major_gaps += is_major;
}

void tv_coverage_gap(struct tv_coverage *coverage, const struct tv_binary *file, const char *reason)
{
	add_gap(coverage, file, reason, true);
}

void tv_coverage_minor_gap(struct tv_coverage *coverage, const struct tv_binary *file,
			   const char *reason)
{
	add_gap(coverage, file, reason, false);
}

static void report_gap(const struct tv_coverage *coverage, struct tv_counters *set,
		       const char *reason, bool is_major)
{
	struct tv_source *source = tv_counters_add_source(set, tv_domain_name(coverage->domain),
							  coverage->method, reason);

	if (source)
		source->is_aside = !is_major && coverage->nr_processes;
}

void tv_coverage_report(const struct tv_coverage *coverage, struct tv_counters *set)
{
	if (coverage->method && (coverage->nr_processes || !coverage->nr_gaps)) {
		struct tv_source *source = tv_counters_add_source(
			set, tv_domain_name(coverage->domain), coverage->method, NULL);

		if (source)
			source->missed = coverage->missed;
	}
	for (size_t i = 0; i < coverage->nr_gaps; i++)
		report_gap(coverage, set, coverage->gaps[i], i < coverage->nr_major_gaps);
	if (coverage->has_more_gaps)
		report_gap(coverage, set, "more files than are listed here",
			   coverage->has_more_major_gaps);
}
