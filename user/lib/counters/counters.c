// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>
#include <stdlib.h>

#include <tracevet/codes.h>
#include <tracevet/number.h>

#include "lib/counters/counters.h"
#include "lib/counters/meaning.h"

const struct tv_label tv_labels[TV_NR_LABELS] = {
#define TV_LABEL(label, size, ...) { #label, offsetof(struct tv_counter, label), size },
#include "lib/counters/labels.def"
#undef TV_LABEL
};

void tv_counters_free(struct tv_counters *set)
{
	free(set->rows);
	memset(set, 0, sizeof(*set));
}

struct tv_counter *tv_counters_add(struct tv_counters *set, enum tv_domain domain, u64 number)
{
	struct tv_counter *row;

	if (set->nr_rows == set->max_rows) {
		const size_t max = set->max_rows ? set->max_rows * 2 : 32;

		row = reallocarray(set->rows, max, sizeof(*row));
		if (!row)
			return NULL;
		set->rows = row;
		set->max_rows = max;
	}
	row = &set->rows[set->nr_rows++];
	*row = (struct tv_counter){ .domain = domain, .code = tv_counted_code(domain, number) };
	strncpy(row->name, tv_counter_name(domain, row->code), sizeof(row->name) - 1);
	return row;
}

struct tv_source *tv_counters_add_source(struct tv_counters *set, const char *name,
					 const char *method, const char *reason)
{
	struct tv_source *source = &set->sources[set->nr_sources];

	if (set->nr_sources == TV_MAX_SOURCES)
		return NULL;
	set->nr_sources++;
	*source = (struct tv_source){ .active = !reason };
	snprintf(source->name, sizeof(source->name), "%s", name);
	snprintf(source->method, sizeof(source->method), "%s", method ? method : "");
	snprintf(source->reason, sizeof(source->reason), "%s", reason ? reason : "");
	return source;
}

const struct tv_source *tv_counters_source(const struct tv_counters *set, const char *name)
{
	for (size_t i = 0; i < set->nr_sources; i++) {
		if (!strcasecmp(set->sources[i].name, name))
			return &set->sources[i];
	}
	return NULL;
}

static int compare_rows(const void *left, const void *right)
{
	const struct tv_counter *a = left, *b = right;
	int order = (int)a->domain - (int)b->domain;

	/* Without a table to hold its codes against, a foreign counter goes by its names alone. */
	if (!order && a->domain == TV_DOMAIN_FOREIGN)
		order = strcasecmp(a->foreign_domain, b->foreign_domain);
	else if (!order)
		order = (int)a->code - (int)b->code;
	if (!order)
		order = strcmp(a->name, b->name);
	tv_for_each_label(label)
		order = order ?: strcmp(tv_row_label(a, label), tv_row_label(b, label));
	return order;
}

void tv_counters_merge(struct tv_counters *set)
{
	struct tv_counter *kept = set->rows;

	if (!set->nr_rows)
		return;
	qsort(set->rows, set->nr_rows, sizeof(*set->rows), compare_rows);
	for (size_t i = 1; i < set->nr_rows; i++) {
		const struct tv_counter *row = &set->rows[i];

		if (compare_rows(kept, row) != 0) {
			*++kept = *row;
			continue;
		}
		kept->count = tv_add_capped(kept->count, row->count);
		if (row->last > kept->last) {
			kept->last = row->last;
			kept->ring = row->ring;
			kept->aux = row->aux;
		}
	}
	set->nr_rows = kept - set->rows + 1;
}

struct tv_counter *tv_counters_find(const struct tv_counters *set, const struct tv_counter *key)
{
	return set->nr_rows ? bsearch(key, set->rows, set->nr_rows, sizeof(*key), compare_rows) :
			      NULL;
}

void tv_counters_drop_programs(struct tv_counters *set)
{
	tv_for_each_row(row, set)
		row->program[0] = '\0';
	tv_counters_merge(set);
}

bool tv_counters_watch(const struct tv_counters *set, enum tv_domain domain, u32 code)
{
	const char *name = tv_source_name(tv_source_of(domain, code));
	const struct tv_source *source = tv_counters_source(set, name);

	if (domain == TV_DOMAIN_PERF && code >= (set->nr_perf_counters ?: TV_NR_STORED_COUNTERS))
		return false;
	return source && source->active;
}

int tv_counters_fill_zeros(struct tv_counters *set, struct tv_error *err)
{
	bool present[TV_NR_PERF_COUNTERS] = { false };

	tv_for_each_row(row, set) {
		if (row->domain == TV_DOMAIN_PERF && row->code < TV_NR_PERF_COUNTERS)
			present[row->code] = true;
	}
	for (u32 code = 0; code < TV_NR_PERF_COUNTERS; code++) {
		if (!present[code] && tv_counters_watch(set, TV_DOMAIN_PERF, code) &&
		    !tv_counters_add(set, TV_DOMAIN_PERF, code))
			return tv_fail(err, "counters: %m");
	}
	tv_counters_merge(set);
	return 0;
}

int tv_counters_copy(struct tv_counters *to, const struct tv_counters *from, struct tv_error *err)
{
	struct tv_counter *rows = calloc(from->nr_rows + 1, sizeof(*rows));

	if (!rows)
		return tv_fail(err, "counters: %m");
	if (from->nr_rows)
		memcpy(rows, from->rows, from->nr_rows * sizeof(*rows));
	tv_counters_free(to);
	*to = *from;
	to->rows = rows;
	to->max_rows = from->nr_rows + 1;
	return 0;
}

/* A source that was down at either end of a span did not watch all of it. */
static void subtract_source(struct tv_source *source, const struct tv_source *old)
{
	if (old->missed <= source->missed)
		source->missed -= old->missed;
	if (source->active && !old->active) {
		source->active = false;
		snprintf(source->reason, sizeof(source->reason), "at the earlier reading, %.224s",
			 old->reason);
	}
}

int tv_counters_subtract(struct tv_counters *set, const struct tv_counters *earlier,
			 struct tv_error *err)
{
	set->has_restarted = strcasecmp(set->epoch, earlier->epoch) != 0;
	if (set->has_restarted)
		return 0;
	tv_for_each_row(old, earlier) {
		struct tv_counter *row = tv_counters_find(set, old);

		if (!old->count)
			continue;
		if (!row || row->count < old->count)
			return tv_fail(
				err, "%s %s fell from %llu to %llu, so that is not the earlier one",
				tv_row_domain(old), old->name, old->count, row ? row->count : 0);
		row->count -= old->count;
	}
	for (size_t i = 0; i < set->nr_sources; i++) {
		struct tv_source *source = &set->sources[i];
		const struct tv_source *old = tv_counters_source(earlier, source->name);

		if (old)
			subtract_source(source, old);
	}
	set->start = earlier->time;
	return 0;
}

bool tv_counters_are_alike(const struct tv_counters *a, const struct tv_counters *b)
{
	if (strcmp(a->epoch, b->epoch) != 0 || a->nr_rows != b->nr_rows ||
	    a->nr_sources != b->nr_sources)
		return false;
	for (size_t i = 0; i < a->nr_rows; i++) {
		if (a->rows[i].count != b->rows[i].count)
			return false;
	}
	for (size_t i = 0; i < a->nr_sources; i++) {
		if (strcmp(a->sources[i].reason, b->sources[i].reason) != 0 ||
		    a->sources[i].missed != b->sources[i].missed ||
		    a->sources[i].unfollowed != b->sources[i].unfollowed)
			return false;
	}
	return true;
}

u64 tv_counters_total(const struct tv_counters *set, enum tv_domain domain, u32 code,
		      const char *pmu)
{
	u64 total = 0;

	tv_for_each_row(row, set) {
		if (row->domain == domain && row->code == code && (!pmu || !strcmp(row->pmu, pmu)))
			total = tv_add_capped(total, row->count);
	}
	return total;
}

int tv_counters_check_watched(const struct tv_counters *set, struct tv_error *err)
{
	for (size_t i = 0; i < set->nr_sources; i++) {
		if (set->sources[i].active)
			return 0;
	}
	return set->nr_sources ?
		       tv_fail(err, "nothing is being counted: %s", set->sources[0].reason) :
		       0;
}

int tv_counters_check_loss_watched(const struct tv_counters *set, struct tv_error *err)
{
	for (u32 code = 0; code < TV_NR_PERF_COUNTERS; code++) {
		if (tv_counters_watch(set, TV_DOMAIN_PERF, code))
			return 0;
	}
	return tv_fail(err, "%s", set->sources[0].reason);
}

bool tv_row_is_finding(const struct tv_counter *row)
{
	if (!strcmp(row->kind, tv_kind_name(TV_KIND_UNREAD)))
		return false;
	return row->count && tv_meaning_of(row->domain, row->code, row->pmu).effect != TV_HARMLESS;
}

bool tv_counters_have_finding(const struct tv_counters *set)
{
	tv_for_each_row(row, set) {
		if (tv_row_is_finding(row))
			return true;
	}
	return false;
}

u64 tv_counters_beside(const struct tv_counters *set, const struct tv_counter *row, u32 code)
{
	struct tv_counter key = *row;
	const struct tv_counter *found;

	key.code = code;
	snprintf(key.name, sizeof(key.name), "%s", tv_counter_name(TV_DOMAIN_PERF, code));
	found = tv_counters_find(set, &key);
	return found ? found->count : 0;
}

double tv_counters_share_off(const struct tv_counters *set, const struct tv_counter *row)
{
	const double off = tv_counters_beside(set, row, TV_PERF_AUX_OFF_MS);
	const double on = tv_counters_beside(set, row, TV_PERF_AUX_ON_MS);

	if (!off && !on)
		return TV_SHARE_UNKNOWN;
	/* A stop of less than a millisecond is still one. */
	return off ? off / (off + on) : 1 / (1 + on);
}

const char *tv_source_shortfall(const struct tv_source *source, char text[static TV_SHORTFALL_SIZE])
{
	if (!source->active)
		snprintf(text, TV_SHORTFALL_SIZE, "%s", source->reason);
	else if (source->missed)
		snprintf(text, TV_SHORTFALL_SIZE, "missed %llu times, so its counts may be low",
			 source->missed);
	else if (source->unfollowed)
		snprintf(text, TV_SHORTFALL_SIZE,
			 "about %llu open events were not being followed, so its counts may be low",
			 source->unfollowed);
	else
		return NULL;
	return text;
}
