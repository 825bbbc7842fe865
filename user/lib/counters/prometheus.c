// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Each count is written twice. The host's totals have fixed labels and start at zero, because
 * increase() misses a series that is born at 1. The tracevet_program_* series, which add up to
 * them, say where the counts came from; they appear on first use and so have a last-seen time.
 *
 * The errors series hold only counts of loss and errors, so that an alert may add up any of them.
 * Other rows of the perf domain have series of their own.
 */
#include <tracevet/codes.h>
#include <tracevet/number.h>
#include <tracevet/version.h>

#include "lib/base/escape.h"
#include "lib/counters/advice.h"
#include "lib/counters/meaning.h"
#include "lib/counters/prometheus.h"

/* A perf counter that measures something, and counts no errors. */
struct measure {
	enum tv_perf_counter code;
	const char *metric, *help;
};

static const struct measure measures[] = {
	{ TV_PERF_AUX_RECORDS, "aux_records_total", "AUX records, whole or not." },
	{ TV_PERF_AUX_BYTES, "aux_bytes_total", "Bytes of trace data that AUX records announced." },
	{ TV_PERF_AUX_OFF_MS, "aux_off_seconds_total",
	  "Time for which tracing was off after truncations." },
	{ TV_PERF_AUX_ON_MS, "aux_on_seconds_total",
	  "Time for which the truncated events did trace." },
	{ TV_PERF_PAUSED_RECORDS, "paused_records_total",
	  "Records dropped while their recorder had paused its ring." },
};

struct sample {
	FILE *out;
	bool has_labels;
};

static void family(FILE *out, const char *name, const char *type, const char *help)
{
	fprintf(out, "# HELP tracevet_%s %s\n# TYPE tracevet_%s %s\n", name, help, name, type);
}

/* tracevetd writes these at each new count, and printf() would be much of all that it costs. */
static void put(FILE *out, const char *text)
{
	for (; *text; text++)
		putc_unlocked(*text, out);
}

static struct sample sample(FILE *out, const char *name)
{
	put(out, "tracevet_");
	put(out, name);
	return (struct sample){ .out = out };
}

/* To Prometheus an empty label is an absent one. */
static void label(struct sample *s, const char *key, const char *value)
{
	char text[512];

	if (!value || !*value)
		return;
	put(s->out, s->has_labels ? "," : "{");
	put(s->out, key);
	put(s->out, "=\"");
	for (const char *p = tv_escape(text, sizeof(text), value); *p; p++) {
		if (*p == '\\' || *p == '"')
			putc_unlocked('\\', s->out);
		putc_unlocked(*p, s->out);
	}
	putc_unlocked('"', s->out);
	s->has_labels = true;
}

static void row_labels(struct sample *s, const struct tv_counter *row)
{
	tv_for_each_label(each)
		label(s, each->name, tv_row_label(row, each));
}

static void value(const struct sample *s, u64 number)
{
	char text[24] = "", *digit = text + sizeof(text) - 1;

	*--digit = '\n';
	do {
		*--digit = '0' + number % 10;
	} while (number /= 10);
	put(s->out, s->has_labels ? "} " : " ");
	put(s->out, digit);
}

/* Types can differ in what no label shows, such as PT's capabilities, so each has a number. */
static struct sample core_type_sample(FILE *out, const char *name, unsigned int type)
{
	struct sample s = sample(out, name);
	char number[16];

	snprintf(number, sizeof(number), "%u", type);
	label(&s, "core_type", number);
	return s;
}

void tv_prometheus_write_cpus(FILE *out, const struct tv_cpus *cpus)
{
	struct sample s;

	if (!cpus->nr_types)
		return;
	family(out, "cpu_info", "gauge", "The identity of each type of core.");
	for (unsigned int i = 0; i < cpus->nr_types; i++) {
		const struct tv_cpu_id *id = &cpus->types[i].id;
		char raw[16];

		snprintf(raw, sizeof(raw), "0x%x", tv_cpu_raw_id(id));
		s = core_type_sample(out, "cpu_info", i);
		label(&s, "arch", tv_arch_name(id->arch));
		label(&s, "vendor", tv_cpu_vendor(id));
		label(&s, "name", tv_cpu_name(id));
		label(&s, "core", tv_cpu_core(id));
		label(&s, "id", raw);
		label(&s, "pt", tv_cpu_has_pt(id) ? "true" : "false");
		value(&s, 1);
	}

	family(out, "cpus", "gauge", "Online CPUs of each type.");
	for (unsigned int i = 0; i < cpus->nr_types; i++) {
		s = core_type_sample(out, "cpus", i);
		value(&s, cpus->types[i].count);
	}
}

static void write_verdict(FILE *out, const char *name, const struct tv_pmu *pmu, u64 number)
{
	struct sample s = sample(out, name);

	label(&s, "pmu", pmu->name);
	label(&s, "cause_id", pmu->cause_id);
	value(&s, number);
}

void tv_prometheus_write_pmus(FILE *out, const struct tv_pmus *pmus)
{
	const struct tv_pmu *pmu, *end = pmus->list + pmus->count;
	struct sample s;

	if (!pmus->count)
		return;
	family(out, "pmu_info", "gauge", "The tracing PMUs that the kernel has.");
	for (pmu = pmus->list; pmu < end; pmu++) {
		if (pmu->state == TV_PMU_ABSENT)
			continue;
		s = sample(out, "pmu_info");
		label(&s, "pmu", pmu->name);
		value(&s, 1);
	}

	family(out, "can_trace", "gauge", "Whether the host can trace with a PMU, or why not.");
	for (pmu = pmus->list; pmu < end; pmu++) {
		if (pmu->state != TV_PMU_UNTRIED)
			write_verdict(out, "can_trace", pmu, pmu->state == TV_PMU_TRACES);
	}

	family(out, "pmu_untried", "gauge", "Why a PMU could not be tried, and has no verdict.");
	for (pmu = pmus->list; pmu < end; pmu++) {
		if (pmu->state == TV_PMU_UNTRIED)
			write_verdict(out, "pmu_untried", pmu, 1);
	}
}

static void write_producer(FILE *out, const struct tv_counters *set)
{
	struct sample s;

	family(out, "build_info", "gauge", "The version of tracevet.");
	s = sample(out, "build_info");
	label(&s, "version", TV_VERSION);
	value(&s, 1);

	family(out, "up", "gauge", "Whether the module or BPF is counting.");
	s = sample(out, "up");
	value(&s, !!*set->producer);
	if (!*set->producer)
		return;

	family(out, "producer_info", "gauge", "Which of the module and BPF is counting.");
	s = sample(out, "producer_info");
	label(&s, "producer", set->producer);
	value(&s, 1);

	family(out, "epoch_start_timestamp_seconds", "gauge", "When the counters began at zero.");
	s = sample(out, "epoch_start_timestamp_seconds");
	value(&s, set->start);

	family(out, "read_timestamp_seconds", "gauge", "When the counters were read.");
	s = sample(out, "read_timestamp_seconds");
	value(&s, set->time);
}

static void write_sources(FILE *out, const struct tv_counters *set)
{
	const struct tv_source *source, *end = set->sources + set->nr_sources;
	struct sample s;

	family(out, "source_up", "gauge", "Whether a source of counts is being watched.");
	for (source = set->sources; source < end; source++) {
		s = sample(out, "source_up");
		label(&s, "source", source->name);
		value(&s, source->active);
	}

	family(out, "source_info", "gauge", "How a source is watched, or why it is not.");
	for (source = set->sources; source < end; source++) {
		s = sample(out, "source_info");
		label(&s, "source", source->name);
		label(&s, "method", source->method);
		label(&s, "reason", source->reason);
		value(&s, 1);
	}

	family(out, "source_missed_total", "counter", "Calls of a hook that went uncounted.");
	for (source = set->sources; source < end; source++) {
		if (!source->active)
			continue;
		s = sample(out, "source_missed_total");
		label(&s, "source", source->name);
		value(&s, source->missed);
	}
}

static bool is_measure(enum tv_domain domain, u32 code)
{
	for (size_t i = 0; domain == TV_DOMAIN_PERF && i < ARRAY_SIZE(measures); i++) {
		if (measures[i].code == code)
			return true;
	}
	return false;
}

/* Failed opens are no finding either, but they are errors, and their domain sets them apart. */
static bool is_harmless(const struct tv_counter *row)
{
	if (row->domain == TV_DOMAIN_FTRACE)
		return !tv_row_is_finding(row);
	return row->domain == TV_DOMAIN_PERF &&
	       tv_meaning_of(row->domain, row->code, row->pmu).effect == TV_HARMLESS;
}

static bool is_error(const struct tv_counter *row)
{
	return !is_measure(row->domain, row->code) && !is_harmless(row);
}

static void write_total(FILE *out, const char *domain, const char *name, u64 count)
{
	struct sample s = sample(out, "errors_total");

	label(&s, "domain", domain);
	label(&s, "name", name);
	value(&s, count);
}

/* Merged rows of one name are neighbours. */
static void write_totals(FILE *out, const struct tv_counters *set)
{
	u64 total = 0;

	tv_for_each_row(row, set) {
		const struct tv_counter *next = row + 1;

		if (is_error(row))
			total = tv_add_capped(total, row->count);
		if (next < set->rows + set->nr_rows &&
		    !strcasecmp(tv_row_domain(next), tv_row_domain(row)) &&
		    !strcmp(next->name, row->name))
			continue;
		if (total)
			write_total(out, tv_row_domain(row), row->name, total);
		total = 0;
	}
}

static bool has_errors(const struct tv_counters *set, enum tv_domain domain, u32 code)
{
	tv_for_each_row(row, set) {
		if (row->domain == domain && row->code == code && row->count && is_error(row))
			return true;
	}
	return false;
}

static void write_zeros(FILE *out, const struct tv_counters *set)
{
	for (enum tv_domain domain = 0; domain < TV_NR_DOMAINS; domain++) {
		if (tv_domain_has(domain, TV_GETS_NO_ZEROS))
			continue;
		for (const struct tv_code *code = tv_codes(domain); code->name; code++) {
			if (tv_counters_watch(set, domain, code->number) &&
			    (domain == TV_DOMAIN_OPEN || tv_is_finding(domain, code->number)) &&
			    !is_measure(domain, code->number) &&
			    !has_errors(set, domain, code->number))
				write_total(out, tv_domain_name(domain), code->name, 0);
		}
	}
}

static void measured_value(const struct sample *s, const struct measure *measure, u64 count)
{
	/* These metrics are in seconds. */
	if (measure->code == TV_PERF_AUX_OFF_MS || measure->code == TV_PERF_AUX_ON_MS)
		fprintf(s->out, "%s %llu.%03llu\n", s->has_labels ? "}" : "", count / 1000,
			count % 1000);
	else
		value(s, count);
}

static void write_measure_rows(FILE *out, const struct tv_counters *set,
			       const struct measure *measure)
{
	char name[64];

	snprintf(name, sizeof(name), "program_%s", measure->metric);
	family(out, name, "counter", "The same by PMU and program.");
	tv_for_each_row(row, set) {
		struct sample s;

		if (!row->count || !tv_row_is_in(row, 1U << measure->code))
			continue;
		s = sample(out, name);
		row_labels(&s, row);
		measured_value(&s, measure, row->count);
	}
}

static void write_measure(FILE *out, const struct tv_counters *set, const struct measure *measure)
{
	const u64 total = tv_counters_total(set, TV_DOMAIN_PERF, measure->code, NULL);
	struct sample s;

	if (!total && !tv_counters_watch(set, TV_DOMAIN_PERF, measure->code))
		return;
	family(out, measure->metric, "counter", measure->help);
	s = sample(out, measure->metric);
	measured_value(&s, measure, total);
	write_measure_rows(out, set, measure);
}

static void write_row(FILE *out, const char *name, const struct tv_counter *row, u64 number)
{
	struct sample s;

	if (!number || !row->count)
		return;
	s = sample(out, name);
	label(&s, "domain", tv_row_domain(row));
	label(&s, "name", row->name);
	row_labels(&s, row);
	label(&s, "blame", tv_code_blame(row->domain, row->code));
	value(&s, number);
}

static void write_errors(FILE *out, const struct tv_counters *set)
{
	family(out, "errors_total", "counter", "Trace loss, failed opens and reported errors.");
	write_totals(out, set);
	write_zeros(out, set);

	family(out, "program_errors_total", "counter", "The same by PMU and program.");
	tv_for_each_row(row, set) {
		if (is_error(row))
			write_row(out, "program_errors_total", row, row->count);
	}

	family(out, "program_last_error_timestamp_seconds", "gauge", "When that count last rose.");
	tv_for_each_row(row, set) {
		if (is_error(row))
			write_row(out, "program_last_error_timestamp_seconds", row, row->last);
	}
}

static void write_counters(FILE *out, const struct tv_counters *set)
{
	write_errors(out, set);

	family(out, "program_harmless_total", "counter", "Counts that are no loss on their PMU.");
	tv_for_each_row(row, set) {
		if (is_harmless(row) && !is_measure(row->domain, row->code))
			write_row(out, "program_harmless_total", row, row->count);
	}

	for (size_t i = 0; i < ARRAY_SIZE(measures); i++)
		write_measure(out, set, &measures[i]);
}

void tv_prometheus_write(FILE *out, const struct tv_counters *set)
{
	write_producer(out, set);
	write_sources(out, set);
	if (*set->producer)
		write_counters(out, set);
}
