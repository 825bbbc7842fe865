// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Counts do not tell how long the bursts were, as a recording does. So the next size is generous:
 * many times the last, and no less than what is cheap.
 */
#include <stdarg.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/base/append.h"
#include "lib/counters/buffers.h"
#include "lib/counters/meaning.h"
#include "lib/counters/remedy.h"

#define GROWTH 8
#define CHEAP_BUFFER (4 * MIB)

/* Each PMU's advice on a truncation starts so, and goes on with what else to try. */
#define AUX_EXAMPLE "Enlarge the AUX buffer (perf record -m 512K,64M), "

#define say(text, ...) tv_append(text, TV_REMEDY_SIZE, __VA_ARGS__)

static u64 next_size(u64 size)
{
	return size < TV_MAX_BUFFER ? MIN(MAX(GROWTH * size, CHEAP_BUFFER), TV_MAX_BUFFER) : 0;
}

static bool is_simpleperf(const struct tv_counter *row)
{
	return strstr(row->program, "simpleperf");
}

static void say_for_perf(char *text, u64 ring, u64 aux, const char *otherwise)
{
	char sizes[TV_PERF_SIZES_SIZE], command[TV_SYSCTL_SIZE];

	say(text, " (perf record -m %s), %s", tv_perf_sizes(sizes, ring, aux), otherwise);
	if (*tv_mlock_command(command, ring, aux, getpagesize()))
		say(text, " If an ordinary user cannot map that much, first run '%s'.", command);
}

static void advise_on_bpf(char *text, const struct tv_counter *row)
{
	const u64 next = next_size(row->ring);

	if (row->ring)
		say(text, "The BPF perf buffer held " TV_SIZE_FORMAT " a CPU. ", TV_SIZE(row->ring));
	if (next)
		say(text,
		    "Give it %llu pages (page_cnt in libbpf and bcc, BPFTRACE_PERF_RB_PAGES in "
		    "bpftrace). ",
		    next / getpagesize());
	say(text, "It also helps to poll it more often, and to send less from the BPF program.");
}

static void advise_on_ring(char *text, const struct tv_counter *row)
{
	const u64 next = next_size(row->ring);

	say(text, "The ring held " TV_SIZE_FORMAT ". ", TV_SIZE(row->ring));
	if (!next)
		say(text, "No larger one would help. Sample less often, record fewer events, or "
			  "write to a faster disk.");
	else if (is_simpleperf(row))
		say(text, "Enlarge the ring (simpleperf record -m %llu), or sample less often (-f).",
		    next / getpagesize());
	else
		say_for_perf(strcat(text, "Enlarge the ring"), next, row->aux,
			     "sample less often, or write to a faster disk.");
}

static void advise_on_aux(char *text, const struct tv_counter *row)
{
	const u64 next = next_size(row->aux);
	const char *const general = tv_meaning_of(row->domain, row->code, row->pmu).advice;
	const char *const otherwise = strstr(general, AUX_EXAMPLE) + strlen(AUX_EXAMPLE);

	say(text, "The AUX buffer held " TV_SIZE_FORMAT ". ", TV_SIZE(row->aux));
	if (!next)
		say(text, "No larger one would help, so write to a faster disk, %s", otherwise);
	else if (is_simpleperf(row))
		say(text,
		    "Enlarge the AUX buffer (simpleperf record --aux-buffer-size " TV_SIZE_FORMAT
		    "), %s",
		    TV_SIZE(next), otherwise);
	else
		say_for_perf(strcat(text, "Enlarge the AUX buffer"), row->ring ?: TV_PERF_RING, next,
			     otherwise);
}

/* CoreSight flags an empty record as truncated when it cannot take its sink. */
static bool failed_to_start(const struct tv_counters *set, const struct tv_counter *row)
{
	return !strcmp(row->pmu, "cs_etm") && !tv_counters_beside(set, row, TV_PERF_AUX_BYTES) &&
	       tv_counters_beside(set, row, TV_PERF_AUX_RECORDS) == row->count;
}

const char *tv_remedy_for(const struct tv_counters *set, const struct tv_counter *row,
			  char text[static TV_REMEDY_SIZE])
{
	const u32 code = row->domain == TV_DOMAIN_PERF ? row->code : TV_CODE_OTHER;

	*text = '\0';
	if (code == TV_PERF_AUX_OFF_MS && tv_counters_beside(set, row, TV_PERF_AUX_TRUNCATED))
		return NULL;
	if (code == TV_PERF_LOST_RECORDS && !strcmp(row->kind, tv_kind_name(TV_KIND_BPF)))
		advise_on_bpf(text, row);
	else if (code == TV_PERF_LOST_RECORDS && row->ring)
		advise_on_ring(text, row);
	else if (code == TV_PERF_AUX_TRUNCATED && failed_to_start(set, row))
		return TV_FAILED_START_ADVICE;
	else if (code == TV_PERF_AUX_TRUNCATED && row->aux)
		advise_on_aux(text, row);
	else
		return tv_meaning_of(row->domain, row->code, row->pmu).advice;
	return text;
}
