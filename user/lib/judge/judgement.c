// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdarg.h>
#include <sys/param.h>

#include "lib/base/append.h"
#include "lib/judge/judgement.h"

void tv_judge_note(struct tv_error *first, const char *fmt, ...)
{
	va_list args;

	if (*first->text)
		return;
	va_start(args, fmt);
	tv_vappend(first->text, sizeof(first->text), fmt, args);
	va_end(args);
}

bool tv_judge_causes(struct tv_judgement *judgement, const struct tv_causes *causes,
		     const char *where)
{
	static const char what[TV_NR_VERDICTS][32] = {
		[TV_EMPTY] = "nothing was recorded",
		[TV_LOSSY] = "data was lost",
		[TV_DAMAGED] = "the recording is damaged",
	};
	const struct tv_cause *objection = tv_causes_objection(causes, &judgement->tolerance);

	if (objection)
		tv_judge_note(&judgement->finding, "%s (%s%s%s)", what[objection->verdict],
			      objection->name, where ? " in " : "", where ?: "");
	else
		judgement->has_tolerated |= causes->count > 0;
	return !objection;
}

/* Time off belongs to the truncations that caused it, even if they came before these counts. */
static u32 code_of(const struct tv_counter *row)
{
	return tv_row_is_in(row, TV_STOP_COUNTERS) ? TV_PERF_AUX_TRUNCATED : row->code;
}

/* Only time off has a denominator. The PMU and program that lost most stand for all. */
static void add_loss(struct tv_causes *causes, enum tv_cause_kind kind,
		     const struct tv_counters *set, const struct tv_counter *row)
{
	const double share =
		kind == TV_CAUSE_TRUNCATED ? tv_counters_share_off(set, row) : TV_SHARE_UNKNOWN;

	tv_for_each_cause(cause, causes) {
		if (cause->kind != kind || cause->code != code_of(row))
			continue;
		if (cause->share >= 0)
			cause->share = share < 0 ? share : MAX(cause->share, share);
		return;
	}
	tv_causes_add(causes, kind, row->code == TV_CODE_OTHER ? 0 : row->code, row->pmu,
		      row->count)
		->share = share;
}

static void judge_error(struct tv_judgement *judgement, const struct tv_counter *row)
{
	if (row->domain == TV_DOMAIN_CUDA && tv_ignores_cuda(&judgement->tolerance, row->code))
		judgement->has_tolerated = true;
	else
		tv_judge_note(&judgement->finding, "there were errors (%s %s)", tv_row_domain(row),
			      row->name);
}

static void judge_rows(struct tv_judgement *judgement, const struct tv_counters *set,
		       tv_counter_mask accounted)
{
	struct tv_causes causes = {};

	tv_for_each_row(row, set) {
		enum tv_cause_kind kind;

		if (!tv_row_is_finding(row) || tv_row_is_in(row, accounted))
			continue;
		kind = tv_loss_kind(row->domain, code_of(row));
		if (kind == TV_NR_CAUSE_KINDS)
			judge_error(judgement, row);
		else
			add_loss(&causes, kind, set, row);
	}
	tv_judge_causes(judgement, &causes, NULL);
}

static bool all_findings_are_ignored(enum tv_source_id id, const struct tv_tolerance *tolerance)
{
	for (u32 code = 0; code < TV_NR_STORED_COUNTERS; code++) {
		const enum tv_cause_kind kind = tv_loss_kind(TV_DOMAIN_PERF, code);

		if (tv_source_of(TV_DOMAIN_PERF, code) == id && kind != TV_NR_CAUSE_KINDS &&
		    !(tolerance->ignored_kinds >> kind & 1))
			return false;
	}
	return true;
}

/* Whether something that counts against a job could hide behind it. Behind an unknown one, it can. */
static bool is_needed(const struct tv_source *source, const struct tv_tolerance *tolerance)
{
	if (source->is_aside)
		return false;
#define TV_SOURCE(id, id_name, needed)          \
	if (!strcasecmp(source->name, id_name)) \
		return (needed) && !all_findings_are_ignored(TV_SOURCE_##id, tolerance);
#include <tracevet/tables/sources.def>
#undef TV_SOURCE
	return true;
}

/* What does not use ftrace passes whether or not that is watched. */
static bool is_needed_by_reader(const struct tv_source *source, const struct tv_counters *set,
				const struct tv_tolerance *tolerance)
{
	const u32 kinds = 1U << TV_CAUSE_FTRACE_OVERRUN | 1U << TV_CAUSE_FTRACE_DROPPED;

	if (strcasecmp(source->name, tv_source_name(TV_SOURCE_FTRACE)) != 0 ||
	    (tolerance->ignored_kinds & kinds) == kinds)
		return false;
	tv_for_each_row(row, set) {
		if (row->domain == TV_DOMAIN_FTRACE && row->code == TV_FTRACE_READERS)
			return true;
	}
	return false;
}

static void judge_sources(struct tv_judgement *judgement, const struct tv_counters *set)
{
	char text[TV_SHORTFALL_SIZE];

	for (size_t i = 0; i < set->nr_sources; i++) {
		const struct tv_source *source = &set->sources[i];

		if (tv_source_shortfall(source, text) &&
		    (is_needed(source, &judgement->tolerance) ||
		     is_needed_by_reader(source, set, &judgement->tolerance)))
			tv_judge_note(&judgement->gap, "%s was not %swatched: %s", source->name,
				      source->active ? "fully " : "", text);
	}
	/* A copy of the errors file alone has a row for each perf counter that was watched. */
	if (!set->nr_sources && (!set->nr_rows || set->rows->domain != TV_DOMAIN_PERF))
		tv_judge_note(&judgement->gap, "nothing shows that the kernel's loss was watched");
}

void tv_judge_counters(struct tv_judgement *judgement, const struct tv_counters *set,
		       tv_counter_mask accounted)
{
	if (set->has_restarted)
		tv_judge_note(&judgement->failure, TV_RESTARTED);
	judge_rows(judgement, set, accounted);
	judge_sources(judgement, set);
}

const char *tv_judgement_reason(const struct tv_judgement *judgement)
{
	if (*judgement->finding.text)
		return judgement->finding.text;
	if (*judgement->failure.text)
		return judgement->failure.text;
	return *judgement->gap.text && !judgement->allow_unwatched ? judgement->gap.text : NULL;
}

enum tv_outcome tv_judgement_outcome(const struct tv_judgement *judgement)
{
	if (*judgement->finding.text)
		return TV_FINDING;
	return tv_judgement_reason(judgement) ? TV_CANNOT_TELL : TV_PASS;
}
