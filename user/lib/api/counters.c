// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>

#include "lib/api/api.h"
#include "lib/counters/prometheus.h"
#include "lib/counters/remedy.h"
#include "lib/counters/snapshot.h"

struct row {
	struct tracevet_counter counter;
	struct tracevet_label labels[TV_NR_LABELS + 1];
	char *advice;
};

struct tracevet_counters {
	struct tv_counters set;
	bool by_program;
	struct tracevet_reading reading;
	struct tracevet_source sources[TV_MAX_SOURCES];
	char shortfalls[TV_MAX_SOURCES][TV_SHORTFALL_SIZE];
	struct row rows[];
};

/* @row is all zeros. Returns false without memory. */
static bool fill_row(struct row *row, const struct tv_counters *set, const struct tv_counter *from)
{
	struct tracevet_label *next = row->labels;

	tv_for_each_label(label) {
		if (*tv_row_label(from, label))
			*next++ = (struct tracevet_label){ label->name, tv_row_label(from, label) };
	}
	if (tv_row_is_finding(from) || (from->count && from->domain == TV_DOMAIN_OPEN)) {
		row->advice = strdup(tv_remedy_for(set, from).text);
		if (!row->advice)
			return false;
	}
	row->counter = (struct tracevet_counter){
		.size = sizeof(row->counter),
		.domain = tv_row_domain(from),
		.name = from->name,
		.code = from->code == TV_CODE_OTHER ? -1 : (long)from->code,
		.labels = row->labels,
		.count = from->count,
		.last = from->last,
		.advice = tv_or_null(row->advice ?: ""),
		.is_finding = tv_row_is_finding(from),
	};
	return true;
}

static void fill_heading(struct tracevet_counters *counters)
{
	const struct tv_counters *set = &counters->set;

	counters->reading = (struct tracevet_reading){
		.size = sizeof(counters->reading),
		.producer = tv_or_null(set->producer),
		.epoch = tv_or_null(set->epoch),
		.start = set->start,
		.time = set->time,
		.restarted = set->has_restarted,
	};
	for (size_t i = 0; i < set->nr_sources; i++) {
		const struct tv_source *source = &set->sources[i];

		counters->sources[i] = (struct tracevet_source){
			.size = sizeof(counters->sources[i]),
			.name = source->name,
			.method = tv_or_null(source->method),
			.shortfall = tv_source_shortfall(source, counters->shortfalls[i]),
			.missed = source->missed,
			.active = source->active,
		};
	}
}

struct tracevet_counters *tv_api_wrap_counters(struct tv_counters *set, bool by_program,
					       struct tracevet_error *error)
{
	struct tracevet_counters *counters =
		calloc(1, sizeof(*counters) + set->nr_rows * sizeof(counters->rows[0]));

	if (!counters)
		goto fail;
	counters->set = *set;
	*set = (struct tv_counters){ 0 };
	counters->by_program = by_program;
	fill_heading(counters);
	for (size_t i = 0; i < counters->set.nr_rows; i++) {
		if (!fill_row(&counters->rows[i], &counters->set, &counters->set.rows[i]))
			goto fail;
	}
	tv_api_ok(error);
	return counters;
fail:
	tv_counters_free(set);
	tracevet_counters_free(counters);
	tv_api_no_memory(error);
	return NULL;
}

void tracevet_counters_free(struct tracevet_counters *counters)
{
	if (!counters)
		return;
	for (size_t i = 0; i < counters->set.nr_rows; i++)
		free(counters->rows[i].advice);
	tv_counters_free(&counters->set);
	free(counters);
}

static enum tv_view file_of(bool by_program)
{
	return by_program ? TV_VIEW_PROGRAM : TV_VIEW_TOTALS;
}

struct tracevet_counters *tracevet_counters_load(const char *path, bool by_program,
						 struct tracevet_error *error)
{
	struct tv_counters set = { 0 };
	struct tv_error err;

	if (tv_api_lacks(error, path))
		return NULL;
	if (!tv_snapshot_load(&set, path, file_of(by_program), &err))
		return tv_api_wrap_counters(&set, by_program, error);
	tv_counters_free(&set);
	tv_api_fail(error, TRACEVET_E_INPUT, &err);
	return NULL;
}

struct tracevet_counters *tracevet_counters_since(const struct tracevet_counters *now,
						  const struct tracevet_counters *earlier,
						  struct tracevet_error *error)
{
	struct tv_counters set = { 0 };
	struct tv_error err;

	if (tv_api_lacks(error, now) || tv_api_lacks(error, earlier))
		return NULL;
	if (now->by_program != earlier->by_program)
		tv_error_set(&err, "one reading is by program, and the other is not");
	else if (!tv_counters_copy(&set, &now->set, &err) &&
		 !tv_counters_subtract(&set, &earlier->set, &err))
		return tv_api_wrap_counters(&set, now->by_program, error);
	tv_counters_free(&set);
	tv_api_fail(error, TRACEVET_E_USAGE, &err);
	return NULL;
}

enum tracevet_status tracevet_counters_judge(const struct tracevet_counters *counters,
					     const struct tracevet_terms *terms,
					     struct tracevet_error *why)
{
	struct tv_judgement judgement;

	if (tv_api_lacks(why, counters) || tv_api_take_terms(&judgement, terms, why))
		return TRACEVET_E_USAGE;
	tv_judge_counters(&judgement, &counters->set, 0);
	return tv_api_outcome(&judgement, why);
}

const struct tracevet_reading *tracevet_counters_reading(const struct tracevet_counters *counters)
{
	return &counters->reading;
}

const struct tracevet_counter *tracevet_counters_row(const struct tracevet_counters *counters,
						     size_t index)
{
	return index < counters->set.nr_rows ? &counters->rows[index].counter : NULL;
}

const struct tracevet_source *tracevet_counters_source(const struct tracevet_counters *counters,
						       size_t index)
{
	return index < counters->set.nr_sources ? &counters->sources[index] : NULL;
}

static char *as_text(const struct tracevet_counters *counters, bool as_metrics,
		     struct tracevet_error *error)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	bool failed = !out;

	if (out) {
		if (as_metrics)
			tv_prometheus_write(out, &counters->set);
		else
			tv_snapshot_save(out, &counters->set, file_of(counters->by_program));
		failed = ferror(out);
		failed |= fclose(out) != 0;
	}
	if (!failed) {
		tv_api_ok(error);
		return text;
	}
	free(text);
	tv_api_no_memory(error);
	return NULL;
}

char *tracevet_counters_snapshot(const struct tracevet_counters *counters,
				 struct tracevet_error *error)
{
	return tv_api_lacks(error, counters) ? NULL : as_text(counters, false, error);
}

char *tracevet_counters_metrics(const struct tracevet_counters *counters,
				struct tracevet_error *error)
{
	return tv_api_lacks(error, counters) ? NULL : as_text(counters, true, error);
}
