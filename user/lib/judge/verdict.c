// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include <tracevet/codes.h>

#include "lib/base/append.h"
#include "lib/counters/meaning.h"
#include "lib/counters/module.h"
#include "lib/judge/verdict.h"

static_assert(TV_NR_CAUSE_KINDS <= 32, "struct tv_tolerance has a bit for each kind");

/* libipt's codes. */
#define PTE_NOSYNC 3
#define PTE_BAD_OPC 4
#define PTE_BAD_PACKET 5
#define PTE_BAD_CONTEXT 6

#define NO_COUNTER TV_NR_DOMAINS, 0
#define COPY_AGAIN "Copy the file again, or record again."
#define SKIPPED \
	"These bytes were skipped up to the next PSB; 'tracevet dump' shows what led up to them. "

struct kind {
	const char *name;
	enum tv_verdict verdict;
	char letter;
	enum tv_domain domain;
	u32 code;
	const char *meaning, *advice; /* NULL for those of the counter */
};

/* A switch, because an array of pointers would be relocated each time that any command starts. */
static struct kind kind_of(enum tv_cause_kind kind)
{
	switch (kind) {
#define TV_CAUSE(id, ...)   \
	case TV_CAUSE_##id: \
		return (struct kind){ __VA_ARGS__ };
#include "lib/judge/causes.def"
#undef TV_CAUSE
	default:
		return (struct kind){ .name = "" };
	}
}

const char *tv_verdict_name(enum tv_verdict verdict)
{
	static const char names[TV_NR_VERDICTS][8] = { "clean", "empty", "lossy", "damaged" };

	return names[verdict];
}

const char *tv_cause_name(enum tv_cause_kind kind)
{
	return kind_of(kind).name;
}

enum tv_verdict tv_cause_verdict(enum tv_cause_kind kind)
{
	return kind_of(kind).verdict;
}

char tv_cause_letter(enum tv_cause_kind kind)
{
	return kind_of(kind).letter;
}

enum tv_cause_kind tv_loss_kind(enum tv_domain domain, u32 code)
{
	enum tv_cause_kind kind;

	for (kind = 0; kind < TV_NR_CAUSE_KINDS; kind++) {
		const struct kind row = kind_of(kind);

		if (row.verdict == TV_LOSSY && row.domain == domain &&
		    (row.code == code || kind == TV_CAUSE_ITRACE))
			break;
	}
	return kind;
}

struct tv_cause *tv_causes_add(struct tv_causes *causes, enum tv_cause_kind kind, u32 code,
			       const char *pmu, u64 count)
{
	struct tv_cause *cause = &causes->cause[causes->count++];
	struct kind row = kind_of(kind);

	if (kind == TV_CAUSE_ITRACE && code)
		row = (struct kind){ tv_code_name(row.domain, code),
				     row.verdict,
				     row.letter,
				     row.domain,
				     code,
				     NULL,
				     NULL };
	if (!row.meaning) {
		const struct tv_meaning meaning = tv_meaning_of(row.domain, row.code, pmu);

		row.meaning = meaning.text;
		row.advice = meaning.advice;
	}
	*cause = (struct tv_cause){
		.kind = kind,
		.verdict = row.verdict,
		.name = row.name,
		.letter = row.letter,
		.domain = row.domain,
		.code = row.code,
		.count = count,
		.share = TV_SHARE_UNKNOWN,
		.meaning = row.meaning,
	};
	tv_append(cause->advice, sizeof(cause->advice), "%s", row.advice);
	return cause;
}

void tv_causes_drop(struct tv_causes *causes, enum tv_cause_kind kind)
{
	unsigned int kept = 0;

	tv_for_each_cause(cause, causes) {
		if (cause->kind != kind)
			causes->cause[kept++] = *cause;
	}
	causes->count = kept;
}

bool tv_causes_have(const struct tv_causes *causes, enum tv_verdict verdict)
{
	tv_for_each_cause(cause, causes) {
		if (cause->verdict == verdict)
			return true;
	}
	return false;
}

enum tv_verdict tv_causes_verdict(const struct tv_causes *causes)
{
	enum tv_verdict verdict = TV_CLEAN;

	tv_for_each_cause(cause, causes)
		verdict = MAX(verdict, cause->verdict);
	return verdict;
}

/* Shares of the samples add up. Beside a share of the time, the larger one stands. */
struct shares {
	double samples, time;
};

static double add_share(struct shares *sum, const struct tv_cause *cause)
{
	if (cause->kind == TV_CAUSE_TRUNCATED)
		sum->time = cause->share;
	else
		sum->samples += cause->share;
	return MIN(MAX(sum->samples, sum->time), 1);
}

/*
 * Throttling keeps samples from being taken, and perf's percentage is of those that were. So it
 * leaves that figure standing, though tv_causes_objection() does not pass it.
 */
double tv_causes_loss(const struct tv_causes *causes)
{
	double loss = causes->count ? TV_SHARE_UNKNOWN : 0;
	struct shares sum = {};

	tv_for_each_cause(cause, causes) {
		if (cause->share >= 0)
			loss = add_share(&sum, cause);
		else if (cause->kind != TV_CAUSE_THROTTLE && cause->kind != TV_CAUSE_NO_SAMPLES)
			return TV_SHARE_UNKNOWN;
	}
	return loss;
}

/* The kernel's own counters have counted their part already. */
int tv_causes_report(const struct tv_causes *causes, struct tv_error *err)
{
	tv_for_each_cause(cause, causes) {
		if (tv_domain_is_reported(cause->domain) &&
		    tv_module_report(cause->domain, cause->code, cause->count, NULL, err))
			return -1;
	}
	return 0;
}

/* A bare 0.5 could mean half of all, or half of a hundredth. */
int tv_tolerate_share(struct tv_tolerance *tolerance, const char *text, struct tv_error *err)
{
	char *end;
	const double percent = strtod(text, &end);

	if (end == text || !(percent >= 0 && percent <= 100) ||
	    (strcmp(end, "%") != 0 && (*end || percent > 0)))
		return tv_fail(err, "a percentage from 0%% to 100%%, such as 0.5%%, not '%s'",
			       text);
	tolerance->max_loss = percent / 100;
	return 0;
}

static int refuse_name(const char *name, struct tv_error *err)
{
	char names[256] = "";

	for (enum tv_cause_kind kind = 0; kind < TV_NR_CAUSE_KINDS; kind++) {
		const struct kind row = kind_of(kind);

		if (row.verdict == TV_LOSSY && !strstr(names, row.name))
			tv_append(names, sizeof(names), "%s, ", row.name);
	}
	return tv_fail(err, "kinds of loss (%sor an itrace or CUDA error's name), not '%s'", names,
		       name);
}

static int tolerate_name(struct tv_tolerance *tolerance, const char *name, struct tv_error *err)
{
	const struct tv_code *code = tv_code_by_name(TV_DOMAIN_ITRACE, name);
	const struct tv_code *cuda = tv_code_by_name(TV_DOMAIN_CUDA, name);
	u32 kinds = !strcasecmp(name, "overflow") << TV_CAUSE_OVERFLOW |
		    !strcasecmp(name, "aux_off_ms") << TV_CAUSE_TRUNCATED;

	if (cuda && cuda->number < TV_CUDA_CODES_END) {
		tolerance->ignored_cuda_codes[cuda->number / 64] |= 1ULL << cuda->number % 64;
		return 0;
	}
	for (enum tv_cause_kind kind = 0; kind < TV_NR_CAUSE_KINDS; kind++) {
		const struct kind row = kind_of(kind);

		if (row.verdict == TV_LOSSY && !strcasecmp(name, row.name))
			kinds |= 1U << kind;
	}
	tolerance->ignored_kinds |= kinds;
	if (code)
		tolerance->ignored_itrace_codes |= 1U << code->number;
	return kinds || code ? 0 : refuse_name(name, err);
}

int tv_tolerate_names(struct tv_tolerance *tolerance, const char *names, struct tv_error *err)
{
	do {
		const int length = strcspn(names, ",");
		char name[64];

		snprintf(name, sizeof(name), "%.*s", length, names);
		if (tolerate_name(tolerance, name, err))
			return -1;
		names += length;
	} while (*names++);
	return 0;
}

bool tv_ignores_cuda(const struct tv_tolerance *tolerance, u32 code)
{
	return code < TV_CUDA_CODES_END &&
	       tolerance->ignored_cuda_codes[code / 64] >> code % 64 & 1;
}

static bool is_ignored(const struct tv_cause *cause, const struct tv_tolerance *tolerance)
{
	return tolerance->ignored_kinds >> cause->kind & 1 ||
	       (cause->kind == TV_CAUSE_ITRACE && cause->code < TV_NR_ITRACE_CODES &&
		tolerance->ignored_itrace_codes >> cause->code & 1);
}

const struct tv_cause *tv_causes_objection(const struct tv_causes *causes,
					   const struct tv_tolerance *tolerance)
{
	/* 0.1% must admit 1 in 1,000, however the two were rounded. */
	const double max_loss = tolerance->max_loss * (1 + 1e-12);
	struct shares sum = {};

	tv_for_each_cause(cause, causes) {
		if (is_ignored(cause, tolerance))
			continue;
		if (cause->share < 0 || !max_loss || add_share(&sum, cause) > max_loss)
			return cause;
	}
	return NULL;
}
