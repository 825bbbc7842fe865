// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <time.h>

#include "cli/cli.h"
#include "cli/counters_view.h"
#include "cli/table.h"
#include "lib/base/escape.h"
#include "lib/counters/meaning.h"

#define INDENT 2
#define DURATION_SIZE 32

static const char *format_duration(char buf[static DURATION_SIZE], u64 seconds)
{
	if (seconds < 120)
		snprintf(buf, DURATION_SIZE, "%llu s", seconds);
	else if (seconds < 2 * 3600)
		snprintf(buf, DURATION_SIZE, "%llu min", seconds / 60);
	else if (seconds < 2 * 86400)
		snprintf(buf, DURATION_SIZE, "%llu h", seconds / 3600);
	else
		snprintf(buf, DURATION_SIZE, "%llu days", seconds / 86400);
	return buf;
}

/* The AUX records of the same PMU and program, for a row that counts some of them; else 0. */
static u64 denominator(const struct tv_counters *set, const struct tv_counter *row)
{
	struct tv_counter key = *row;
	const struct tv_counter *records;

	if (tv_source_of(row->domain, row->code) != TV_SOURCE_AUX || row->code == TV_CODE_OTHER ||
	    !tv_is_finding(row->domain, row->code))
		return 0;
	key.code = TV_PERF_AUX_RECORDS;
	snprintf(key.name, sizeof(key.name), "aux_records");
	records = tv_counters_find(set, &key);
	return records ? records->count : 0;
}

static void add_share(struct table *table, u64 part, u64 whole)
{
	const double percent = whole ? 100.0 * (double)part / (double)whole : 0;

	if (!whole)
		table_text(table, "");
	else if (percent < 0.1)
		table_cell(table, "<0.1%% of %llu", whole);
	else
		table_cell(table, "%.1f%% of %llu", percent, whole);
}

static void add_row(struct table *table, const struct tv_counters *set,
		    const struct tv_counter *row)
{
	char age[DURATION_SIZE];

	table_text(table, tv_domain_name(row->domain));
	table_text(table, row->name);
	table_text(table, row->pmu);
	table_text(table, row->program);
	table_text(table, row->function);
	table_cell(table, "%llu", row->count);
	add_share(table, row->count, denominator(set, row));
	if (row->last && set->time)
		table_cell(table, "%s ago",
			   format_duration(age, set->time > row->last ? set->time - row->last : 0));
	else
		table_text(table, "");
}

static void print_note(FILE *out, enum colour colour, const char *label, const char *text)
{
	const char *escaped = tv_escaped(label);

	fprintf(out, "%*s%s%s%s\n%*s", INDENT, "", cli_colour(out, colour), escaped,
		cli_colour(out, COLOUR_NONE), 2 * INDENT, "");
	cli_wrap(out, 2 * INDENT, tv_escaped(text));
}

/* Rows of one code are neighbours, but their PMUs may call for different advice. */
static void print_advice(FILE *out, const struct tv_counters *set)
{
	const struct tv_counter *advised = NULL;
	const char *last = NULL;

	tv_for_each_row(row, set) {
		const struct tv_meaning meaning = tv_meaning_of(row->domain, row->code, row->pmu);

		if (!row->count || !meaning.advice || meaning.effect == TV_HARMLESS)
			continue;
		if (last == meaning.advice && !strcmp(advised->name, row->name))
			continue;
		if (!last)
			fputs("\nWhat to do:\n", out);
		print_note(out, COLOUR_BAD, row->name, meaning.advice);
		last = meaning.advice;
		advised = row;
	}
}

static void print_blind_spots(FILE *out, const struct tv_counters *set)
{
	bool titled = false;

	for (size_t i = 0; i < set->nr_sources; i++) {
		const struct tv_source *source = &set->sources[i];
		char missed[96];

		if (source->active && !source->missed)
			continue;
		if (!titled)
			fputs("\nNot watched, or not fully:\n", out);
		titled = true;
		snprintf(missed, sizeof(missed), "missed %llu times, so its counts may be low",
			 source->missed);
		print_note(out, COLOUR_WARN, source->name,
			   source->active ? missed : source->reason);
	}
}

static void print_all_clear(FILE *out, const struct tv_counters *set)
{
	size_t nr_active = 0;

	for (size_t i = 0; i < set->nr_sources; i++)
		nr_active += set->sources[i].active;
	if (nr_active == set->nr_sources)
		fprintf(out, "%*s%sNo loss was counted.%s\n", INDENT, "",
			cli_colour(out, COLOUR_GOOD), cli_colour(out, COLOUR_NONE));
	else if (nr_active)
		fprintf(out, "%*sNo loss was counted in what was watched.\n", INDENT, "");
}

void counters_print(FILE *out, const struct tv_counters *set)
{
	static const char *const headings[] = {
		"DOMAIN", "COUNTER", "PMU",	  "PROGRAM", "FUNCTION",
		">COUNT", "SHARE",   "LAST SEEN", NULL,
	};
	struct table table;

	table_begin(&table, headings);
	tv_for_each_row(row, set) {
		if (row->count)
			add_row(&table, set, row);
	}
	table_end(&table, out, INDENT);
	if (!tv_counters_have_finding(set))
		print_all_clear(out, set);
	print_advice(out, set);
	print_blind_spots(out, set);
}

void counters_print_heading(FILE *out, const struct tv_counters *set)
{
	const u64 now = time(NULL);
	const time_t end = (time_t)set->time;
	char span[DURATION_SIZE], date[32] = "an unknown time";
	struct tm tm;

	if (localtime_r(&end, &tm))
		strftime(date, sizeof(date), "%F %T", &tm);
	fprintf(out, "Counted by %s in the %s to %s",
		strcmp(set->producer, "bpf") ? "the module" : "BPF",
		format_duration(span, set->time > set->start ? set->time - set->start : 0), date);
	if (set->max_age)
		fprintf(out, "\n(tracevetd's snapshot, %s old)",
			format_duration(span, now > set->time ? now - set->time : 0));
	fputs(":\n", out);
}

static void json_label(struct tv_json *json, const char *key, const char *text)
{
	if (*text)
		tv_json_string(json, key, text);
}

static void json_source(struct tv_json *json, const struct tv_source *source)
{
	tv_json_object(json, NULL);
	tv_json_string(json, "name", source->name);
	tv_json_string(json, "state", source->active ? "active" : "unavailable");
	json_label(json, "method", source->method);
	tv_json_string(json, "reason", source->active ? NULL : source->reason);
	tv_json_u64(json, "missed", source->missed);
	tv_json_object_end(json);
}

static void json_row(struct tv_json *json, const struct tv_counter *row)
{
	tv_json_object(json, NULL);
	tv_json_string(json, "domain", tv_domain_name(row->domain));
	tv_json_string(json, "name", row->name);
	if (tv_code_is_public(row->domain, row->code))
		tv_json_u64(json, "code", row->code);
	json_label(json, "pmu", row->pmu);
	json_label(json, "program", row->program);
	json_label(json, "function", row->function);
	tv_json_u64(json, "count", row->count);
	if (row->last)
		tv_json_u64(json, "last", row->last);
	tv_json_object_end(json);
}

void counters_json(struct tv_json *json, const struct tv_counters *set)
{
	tv_json_array(json, "sources");
	for (size_t i = 0; i < set->nr_sources; i++)
		json_source(json, &set->sources[i]);
	tv_json_array_end(json);
	tv_json_array(json, "counters");
	tv_for_each_row(row, set)
		json_row(json, row);
	tv_json_array_end(json);
}

void counters_json_heading(struct tv_json *json, const struct tv_counters *set)
{
	tv_json_string(json, "epoch", set->epoch);
	tv_json_string(json, "producer", set->producer);
	tv_json_u64(json, "start", set->start);
	tv_json_u64(json, "time", set->time);
	if (set->max_age)
		tv_json_s64(json, "age", (s64)((u64)time(NULL) - set->time));
}
