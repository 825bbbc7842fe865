// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <pwd.h>
#include <time.h>

#include <tracevet/number.h>

#include "cli/cli.h"
#include "cli/counters_view.h"
#include "cli/table.h"
#include "lib/base/append.h"
#include "lib/base/escape.h"

#define INDENT 2
#define DURATION_SIZE 32
#define AUX_FLAG_COUNTERS \
	(1U << TV_PERF_AUX_TRUNCATED | 1U << TV_PERF_AUX_PARTIAL | 1U << TV_PERF_AUX_COLLISION)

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

/* One truncation among many records can cost most of a trace, so time is the better measure. */
static void add_share(struct table *table, const struct tv_counters *set,
		      const struct tv_counter *row)
{
	const bool is_stop = tv_row_is_in(row, TV_STOP_COUNTERS);
	double share = is_stop ? tv_counters_share_off(set, row) : TV_SHARE_UNKNOWN;
	char whole[32] = "the time";

	if (share < 0 && tv_row_is_in(row, AUX_FLAG_COUNTERS)) {
		const u64 records = tv_counters_beside(set, row, TV_PERF_AUX_RECORDS);

		share = records ? (double)row->count / (double)records : share;
		snprintf(whole, sizeof(whole), "%llu", records);
	}
	if (share < 0)
		table_text(table, "");
	else if (share < 0.001)
		table_cell(table, "<0.1%% of %s", whole);
	else
		table_cell(table, "%.1f%% of %s", 100 * share, whole);
}

static void add_age(struct table *table, const struct tv_counters *set, u64 time)
{
	char age[DURATION_SIZE];

	if (time && set->time)
		table_cell(table, "%s ago",
			   format_duration(age, set->time > time ? set->time - time : 0));
	else
		table_text(table, "");
}

static void add_size(struct table *table, u64 bytes)
{
	if (bytes)
		table_cell(table, TV_SIZE_FORMAT, TV_SIZE(bytes));
	else
		table_text(table, "");
}

/* A look-up may go over the network, and neighbouring rows are mostly of one user. */
static const char *user_name(const char *uid)
{
	static char name[64];
	static u64 known = ~0ULL;
	const struct passwd *user;
	u64 number;

	if (!tv_parse_u64(uid, &number))
		return "";
	if (number != known) {
		user = getpwuid(number);
		snprintf(name, sizeof(name), "%s", user ? user->pw_name : "");
		known = number;
	}
	return name;
}

/* Only a recorder's rows fill the last columns. */
static void add_row(struct table *table, const struct tv_counters *set,
		    const struct tv_counter *row)
{
	const bool is_recorder = *row->pid;

	table_text(table, tv_row_domain(row));
	table_text(table, row->name);
	tv_for_each_label(label)
		table_text(table, tv_row_label(row, label));
	table_text(table, set->is_from_afar ? "" : user_name(row->uid));
	table_cell(table, "%llu", row->count);
	add_share(table, set, row);
	add_age(table, set, is_recorder ? row->first : 0);
	add_age(table, set, row->last);
	add_size(table, is_recorder ? row->ring : 0);
	add_size(table, is_recorder ? row->aux : 0);
	table_text(table, !is_recorder ? "" : row->is_live ? "live" : "ended");
}

static void print_note(FILE *out, enum colour colour, const char *label, const char *text)
{
	const char *escaped = tv_escaped(label);

	fprintf(out, "%*s%s%s%s\n%*s", INDENT, "", cli_colour(out, colour), escaped,
		cli_colour(out, COLOUR_NONE), 2 * INDENT, "");
	cli_wrap(out, 2 * INDENT, tv_escaped(text));
}

void counters_print_table(FILE *out, const struct tv_counters *set, enum tv_shown_opens opens)
{
	static const char *const headings[] = {
		"DOMAIN", "COUNTER",
#define TV_LABEL(label, size, heading, traits) heading,
#include "lib/counters/labels.def"
#undef TV_LABEL
		"USER",	  ">COUNT",  "SHARE", "FIRST SEEN", "LAST SEEN",
		">RING",  ">AUX",    "STATE", NULL,
	};
	struct table table;

	static_assert(ARRAY_SIZE(headings) <= TABLE_MAX_COLUMNS + 1, "each label has a column");
	table_begin(&table, headings);
	tv_for_each_row(row, set) {
		if (tv_row_is_shown(row, opens) || row->is_live)
			add_row(&table, set, row);
	}
	table_end(&table, out, INDENT);
}

void counters_print_advice(FILE *out, const struct tv_counters *set, enum tv_shown_opens opens,
			   tv_counter_mask advised)
{
	struct tv_remedies remedies = { .set = set, .opens = opens, .advised = advised };

	for (bool first = true; tv_next_remedy(&remedies); first = false) {
		if (first)
			fputs("\nWhat to do:\n", out);
		print_note(out, COLOUR_BAD, remedies.row->name, remedies.remedy.text);
		cli_print_sysctl(out, 2 * INDENT, remedies.remedy.sysctl);
	}
}

/* If @source is an aside of the form "/PATH: CAUSE", returns its ": CAUSE". */
static const char *cause_in_file(const struct tv_source *source)
{
	return source->is_aside && source->reason[0] == '/' ? strrchr(source->reason, ':') : NULL;
}

/* Counts the sources from @first on that say the same of one file each. */
static size_t count_alike(const struct tv_counters *set, size_t first)
{
	const struct tv_source *sources = &set->sources[first];
	const char *cause = cause_in_file(sources);
	size_t count = 1;

	for (; cause && first + count < set->nr_sources; count++) {
		const char *other = cause_in_file(&sources[count]);

		if (!other || strcmp(other, cause) != 0 ||
		    strcmp(sources[count].name, sources->name) != 0)
			break;
	}
	return count;
}

/* PyTorch alone loads ten libraries that have the same gap, so they share a note. */
static void print_alike(FILE *out, const struct tv_source *sources, size_t count)
{
	char text[4096] = "each of";

	for (size_t i = 0; i < count; i++) {
		const char *cause = cause_in_file(&sources[i]);
		const char *name = memrchr(sources[i].reason, '/', cause - sources[i].reason) + 1;

		tv_append(text, sizeof(text), " %.*s%s", (int)(cause - name), name,
			  i + 1 < count ? "," : cause);
	}
	print_note(out, COLOUR_WARN, sources->name, text);
}

void counters_print_blind_spots(FILE *out, const struct tv_counters *set)
{
	char text[TV_SHORTFALL_SIZE];
	bool titled = false;

	for (size_t i = 0, count; i < set->nr_sources; i += count) {
		count = count_alike(set, i);
		if (!tv_source_shortfall(&set->sources[i], text))
			continue;
		if (!titled)
			fputs("\nNot watched, or not fully:\n", out);
		titled = true;
		if (count > 1)
			print_alike(out, &set->sources[i], count);
		else
			print_note(out, COLOUR_WARN, set->sources[i].name, text);
	}
}

static void print_all_clear(FILE *out, const struct tv_counters *set)
{
	size_t nr_active = 0, nr_whole = 0;
	char text[TV_SHORTFALL_SIZE];

	for (size_t i = 0; i < set->nr_sources; i++) {
		nr_active += set->sources[i].active;
		nr_whole += !tv_source_shortfall(&set->sources[i], text);
	}
	if (nr_whole == set->nr_sources)
		fprintf(out, "%*s%sNo loss was counted.%s\n", INDENT, "",
			cli_colour(out, COLOUR_GOOD), cli_colour(out, COLOUR_NONE));
	else if (nr_active)
		fprintf(out, "%*sNo loss was counted in what was watched.\n", INDENT, "");
}

void counters_print(FILE *out, const struct tv_counters *set, enum tv_shown_opens opens)
{
	counters_print_table(out, set, opens);
	if (!tv_counters_have_finding(set))
		print_all_clear(out, set);
	counters_print_advice(out, set, opens, 0);
	counters_print_blind_spots(out, set);
	if (set->nr_sources && !tv_counters_source(set, tv_source_name(TV_SOURCE_FTRACE)))
		fputs("\nftrace and BPF ring buffers were not watched, as an older tracevet counted.\n",
		      out);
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

static void json_number(struct tv_json *json, const char *key, u64 number)
{
	if (number)
		tv_json_u64(json, key, number);
}

static void json_source(struct tv_json *json, const struct tv_source *source)
{
	tv_json_object(json, NULL);
	tv_json_string(json, "name", source->name);
	tv_json_string(json, "state", source->active ? "active" : "unavailable");
	json_label(json, "method", source->method);
	tv_json_string(json, "reason", source->active ? NULL : source->reason);
	tv_json_u64(json, "missed", source->missed);
	if (source->is_aside)
		tv_json_bool(json, "aside", true);
	json_number(json, "unfollowed", source->unfollowed);
	tv_json_object_end(json);
}

static void json_row(struct tv_json *json, const struct tv_counter *row)
{
	u64 number;

	tv_json_object(json, NULL);
	tv_json_string(json, "domain", tv_row_domain(row));
	tv_json_string(json, "name", row->name);
	if (tv_code_is_public(row->domain, row->code))
		tv_json_u64(json, "code", row->code);
	tv_for_each_label(label) {
		if (label->traits & TV_IS_NUMBER && tv_parse_u64(tv_row_label(row, label), &number))
			tv_json_u64(json, label->name, number);
		else
			json_label(json, label->name, tv_row_label(row, label));
	}
	if (*row->pid)
		tv_json_bool(json, "live", row->is_live);
	tv_json_u64(json, "count", row->count);
	json_number(json, "first", row->first);
	json_number(json, "last", row->last);
	json_number(json, "ring", row->ring);
	json_number(json, "aux", row->aux);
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
