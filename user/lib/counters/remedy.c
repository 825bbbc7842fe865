// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Counts do not tell how long the bursts were, as a recording does. So the next size is generous:
 * many times the last, and no less than what is cheap.
 */
#include <errno.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/base/append.h"
#include "lib/counters/meaning.h"
#include "lib/counters/remedy.h"

#define GROWTH 8
#define CHEAP_BUFFER (4 * MIB)

/* Each PMU's advice on a truncation starts so, and goes on with what else to try. */
#define AUX_EXAMPLE "Enlarge the AUX buffer (perf record -m 512K,64M), "

#define say(remedy, ...) tv_append((remedy)->text, sizeof((remedy)->text), __VA_ARGS__)

static u64 next_size(u64 size)
{
	return size < TV_MAX_BUFFER ? MIN(MAX(GROWTH * size, CHEAP_BUFFER), TV_MAX_BUFFER) : 0;
}

static bool is_simpleperf(const struct tv_counter *row)
{
	return strstr(row->program, "simpleperf");
}

static void enlarge_for_perf(struct tv_remedy *remedy, const char *what, u64 ring, u64 aux,
			     const char *otherwise)
{
	say(remedy, "Enlarge the %s (perf record -m %s), %s", what,
	    tv_mmap_pages((struct tv_perf_sizes){ ring, aux }).text, otherwise);
	tv_mlock_command(remedy->sysctl, ring, aux, getpagesize());
}

static void advise_on_bpf(struct tv_remedy *remedy, const struct tv_counter *row)
{
	const u64 next = next_size(row->ring);

	if (row->ring)
		say(remedy, "The BPF perf buffer held " TV_SIZE_FORMAT " a CPU. ",
		    TV_SIZE(row->ring));
	if (next)
		say(remedy,
		    "Give it %llu pages (page_cnt in libbpf and bcc, BPFTRACE_PERF_RB_PAGES in "
		    "bpftrace). ",
		    next / getpagesize());
	say(remedy, "It also helps to poll it more often, and to send less from the BPF program.");
}

static void advise_on_ringbuf(struct tv_remedy *remedy, const struct tv_counter *row)
{
	const u64 next = next_size(row->ring);

	say(remedy, "The ring buffer held " TV_SIZE_FORMAT ". ", TV_SIZE(row->ring));
	if (next)
		say(remedy,
		    "Give it %llu bytes (max_entries in libbpf), which is %llu pages "
		    "(BPF_RINGBUF_OUTPUT in bcc, BPFTRACE_PERF_RB_PAGES in bpftrace). ",
		    next, next / getpagesize());
	say(remedy, "It also helps to read it more often, and to send less from the BPF program.");
}

static void advise_on_ring(struct tv_remedy *remedy, const struct tv_counter *row)
{
	const u64 next = next_size(row->ring);

	say(remedy, "The ring held " TV_SIZE_FORMAT ". ", TV_SIZE(row->ring));
	if (!next)
		say(remedy, "No larger one would help. Sample less often, record fewer events, or "
			    "write to a faster disk.");
	else if (is_simpleperf(row))
		say(remedy,
		    "Enlarge the ring (simpleperf record -m %llu), or sample less often (-f).",
		    next / getpagesize());
	else
		enlarge_for_perf(remedy, "ring", next, row->aux,
				 "sample less often, or write to a faster disk.");
}

static void advise_on_aux(struct tv_remedy *remedy, const struct tv_counter *row)
{
	const u64 next = next_size(row->aux);
	const char *const general = tv_meaning_of(row->domain, row->code, row->pmu).advice;
	const char *const otherwise = strstr(general, AUX_EXAMPLE) + strlen(AUX_EXAMPLE);

	say(remedy, "The AUX buffer held " TV_SIZE_FORMAT ". ", TV_SIZE(row->aux));
	if (!next)
		say(remedy, "No larger one would help, so write to a faster disk, %s", otherwise);
	else if (is_simpleperf(row))
		say(remedy,
		    "Enlarge the AUX buffer (simpleperf record --aux-buffer-size " TV_SIZE_FORMAT
		    "), %s",
		    TV_SIZE(next), otherwise);
	else
		enlarge_for_perf(remedy, "AUX buffer", row->ring ?: TV_DEFAULT_RING, next,
				 otherwise);
}

/* CoreSight flags an empty record as truncated when it cannot take its sink. */
static bool failed_to_start(const struct tv_counters *set, const struct tv_counter *row)
{
	return !strcmp(row->pmu, "cs_etm") && !tv_counters_beside(set, row, TV_PERF_AUX_BYTES) &&
	       tv_counters_beside(set, row, TV_PERF_AUX_RECORDS) == row->count;
}

struct tv_remedy tv_remedy_for(const struct tv_counters *set, const struct tv_counter *row)
{
	const u32 code = row->domain == TV_DOMAIN_PERF ? row->code : TV_CODE_OTHER;
	struct tv_remedy remedy = { "", "" };

	if (code == TV_PERF_LOST_RECORDS && !strcmp(row->kind, tv_kind_name(TV_KIND_BPF)))
		advise_on_bpf(&remedy, row);
	else if (row->domain == TV_DOMAIN_BPF && row->ring)
		advise_on_ringbuf(&remedy, row);
	else if (code == TV_PERF_LOST_RECORDS && row->ring)
		advise_on_ring(&remedy, row);
	else if (code == TV_PERF_AUX_TRUNCATED && failed_to_start(set, row))
		say(&remedy, TV_FAILED_START_ADVICE);
	else if (code == TV_PERF_AUX_TRUNCATED && row->aux)
		advise_on_aux(&remedy, row);
	else if (code != TV_PERF_AUX_OFF_MS || !tv_counters_beside(set, row, TV_PERF_AUX_TRUNCATED))
		say(&remedy, "%s", tv_meaning_of(row->domain, row->code, row->pmu).advice ?: "");
	return remedy;
}

bool tv_row_is_shown(const struct tv_counter *row, enum tv_shown_opens opens)
{
	/* perf tries what the kernel may lack, and takes these for an answer. */
	const bool is_probe = row->code == EINVAL || row->code == ENOENT ||
			      row->code == EOPNOTSUPP || row->code == E2BIG;

	return row->count && (row->domain != TV_DOMAIN_OPEN || opens >= TV_OPENS_AS_CAUSE ||
			      (opens == TV_OPENS_REFUSED && !is_probe));
}

static bool needs_remedy(const struct tv_remedies *remedies, const struct tv_counter *row)
{
	if (row->domain == TV_DOMAIN_OPEN)
		return remedies->opens != TV_OPENS_ALL && tv_row_is_shown(row, remedies->opens);
	return tv_row_is_finding(row) && !tv_row_is_in(row, remedies->advised);
}

/* Rows of one code are neighbours, but their labels may call for different advice. */
bool tv_next_remedy(struct tv_remedies *remedies)
{
	const struct tv_counters *set = remedies->set;
	const struct tv_counter *last = remedies->row;

	for (size_t i = last ? last - set->rows + 1 : 0; i < set->nr_rows; i++) {
		const struct tv_counter *row = &set->rows[i];
		struct tv_remedy remedy;

		if (!needs_remedy(remedies, row))
			continue;
		remedy = tv_remedy_for(set, row);
		if (!*remedy.text || (last && !strcmp(last->name, row->name) &&
				      !strcmp(remedies->remedy.text, remedy.text)))
			continue;
		remedies->row = row;
		remedies->remedy = remedy;
		return true;
	}
	return false;
}
