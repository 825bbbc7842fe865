// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdarg.h>

#include "cli/cli.h"
#include "cli/scan/view.h"
#include "cli/table.h"
#include "lib/base/append.h"
#include "lib/base/escape.h"
#include "lib/regs/regs.h"

#define LABEL_WIDTH 11
#define STRIP_WIDTH 40

/* A list with commas, which is cut off where it does not fit. */
struct list {
	char text[1024];
};

static void __printf(2, 3) list_add(struct list *list, const char *fmt, ...)
{
	va_list args;

	if (*list->text)
		tv_append(list->text, sizeof(list->text), ", ");
	va_start(args, fmt);
	tv_vappend(list->text, sizeof(list->text), fmt, args);
	va_end(args);
}

void scan_print_field(const char *label, const char *text)
{
	if (!*text)
		return;
	printf("%*s%-*s", SCAN_INDENT, "", LABEL_WIDTH, label);
	cli_wrap(stdout, SCAN_INDENT + LABEL_WIDTH, tv_escaped(text));
}

static void print_format(const struct tv_scan *scan)
{
	const struct tv_perf_info *info = &scan->info;
	struct list list = {};

	if (scan->is_perf)
		list_add(&list, "perf.data %s", tv_scan_container(scan));
	else
		list_add(&list, "%s %s", tv_scan_container(scan), scan->aux_format->name);
	list_add(&list, "%llu bytes", scan->size);
	if (info->compressed)
		list_add(&list, "compressed");
	if (*info->version)
		list_add(&list, "perf %s", info->version);
	if (*info->kernel)
		list_add(&list, "Linux %s", info->kernel);
	scan_print_field("Format", list.text);
}

static void print_cpu(const struct tv_scan *scan)
{
	const struct tv_perf_info *info = &scan->info;
	struct list list = {};
	struct tv_cpu_id id;

	if (scan_cpu(scan, &id) && tv_cpu_name(&id))
		list_add(&list, "%s (%s)", tv_cpu_name(&id), info->cpu_id);
	else if (*info->cpu_id)
		list_add(&list, "%s", info->cpu_id);
	if (*info->cpu_text)
		list_add(&list, "%s", info->cpu_text);
	if (*info->arch)
		list_add(&list, "%s", info->arch);
	scan_print_field("CPU", list.text);
}

static void print_regs(const char *label, const char *arch, u64 mask)
{
	struct tv_reg_names names;
	char text[TV_REG_LIST_SIZE];

	tv_reg_names(&names, tv_regs_of(arch), mask);
	scan_print_field(label, tv_reg_names_join(text, &names, ' '));
}

static void print_records(const struct tv_scan *scan)
{
	const u64 samples = scan->total.samples, aux = scan->total.perf[TV_PERF_AUX_RECORDS];
	struct list list = {};

	list_add(&list, "%llu sample%s", samples, plural(samples));
	if (scan->filtered_samples)
		list_add(&list, "%llu more filtered out by BPF", scan->filtered_samples);
	if (aux)
		list_add(&list, "%llu AUX record%s", aux, plural(aux));
	scan_print_field("Records", list.text);
}

static void print_decoded(struct list *list, const struct tv_decoder *decoder,
			  const struct tv_aux_result *trace)
{
	struct list packets = {};

	if (trace->bytes_before_sync)
		list_add(list, "%llu before a first %s", trace->bytes_before_sync,
			 decoder->sync_name);
	if (trace->bytes_skipped)
		list_add(list, "%llu skipped after errors", trace->bytes_skipped);
	if (trace->bytes_cut)
		list_add(list, "%llu in a packet cut short", trace->bytes_cut);
	scan_print_field("Trace", list->text);

	for (unsigned int type = 0; decoder->packet_name(type); type++) {
		if (trace->packets[type])
			list_add(&packets, "%s=%llu", decoder->packet_name(type),
				 trace->packets[type]);
	}
	scan_print_field("Packets", packets.text);
}

static void print_trace(const struct tv_scan *scan)
{
	const struct tv_aux_result *trace = &scan->trace;
	struct list list = {};

	list_add(&list, "%s%s", scan->aux_format->name, scan->snapshot ? " snapshots" : "");
	list_add(&list, "%llu bytes in %u stream%s",
		 scan->decoder ? trace->bytes : scan->total.aux_stored, trace->nr_streams,
		 plural(trace->nr_streams));
	if (scan->decoder) {
		print_decoded(&list, scan->decoder, trace);
	} else {
		list_add(&list, "payload not decoded");
		scan_print_field("Trace", list.text);
	}
}

static const char *owner_name(char name[static 24], s32 cpu, s32 tid, const struct tv_scan *scan)
{
	if (cpu >= 0)
		sprintf(name, "CPU %d", cpu);
	else if (tid > 0)
		sprintf(name, "thread %d", tid);
	else
		return scan->is_perf ? "any CPU" : "trace";
	return name;
}

static void count_cell(struct table *table, u64 count, u64 total)
{
	if (total)
		table_cell(table, "%llu", count);
	else
		table_text(table, "");
}

static void strip_cell(struct table *table, const struct tv_scan *scan,
		       const struct tv_scan_row *row)
{
	char strip[STRIP_WIDTH + 1] = {};
	u16 cells[STRIP_WIDTH];

	tv_scan_strip(scan, row, cells, STRIP_WIDTH);
	for (size_t i = 0; i < STRIP_WIDTH; i++)
		strip[i] = cells[i] ? tv_mark_letter(__builtin_ctz(cells[i])) : '.';
	table_text(table, strip);
}

static void losses_cell(struct table *table, const struct tv_scan_counts *counts)
{
	struct list list = {};

	for (enum tv_mark mark = 0; mark < TV_NR_MARKS; mark++) {
		if (counts->found[mark])
			list_add(&list, "%c %llu", tv_mark_letter(mark), counts->found[mark]);
	}
	if (counts->aux_missing)
		list_add(&list, "%c %llu", tv_cause_letter(TV_CAUSE_AUX_MISSING),
			 counts->aux_missing);
	table_text(table, list.text);
}

static void print_rows(const struct tv_scan *scan)
{
	const struct tv_scan_counts *total = &scan->total;
	char axis[64], name[24];
	const char *const headings[] = { "WHERE", ">SAMPLES", ">AUX", axis, "FINDINGS", NULL };
	struct table table;

	if (scan->by_time)
		snprintf(axis, sizeof(axis), "START TO END, %.3f s",
			 (scan->last - scan->first) / 1e9);
	else
		snprintf(axis, sizeof(axis), "START TO END, BY OFFSET");
	putchar('\n');
	table_begin(&table, headings);
	for (size_t i = 0; i < scan->nr_rows; i++) {
		const struct tv_scan_row *row = scan->rows[i];

		table_text(&table, owner_name(name, row->cpu, row->tid, scan));
		count_cell(&table, row->counts.samples, total->samples);
		count_cell(&table, row->counts.perf[TV_PERF_AUX_RECORDS],
			   total->perf[TV_PERF_AUX_RECORDS]);
		strip_cell(&table, scan, row);
		losses_cell(&table, &row->counts);
	}
	table_end(&table, stdout, SCAN_INDENT);
}

static void print_findings(const struct tv_scan *scan)
{
	char stamp[24], name[24];
	const char *const headings[] = { "FINDING", "STREAM", ">OFFSET", stamp, NULL };
	const u64 left_out = tv_scan_all_findings(scan) - scan->nr_findings;
	struct table table;

	snprintf(stamp, sizeof(stamp), ">LAST %s", scan->decoder->stamp_name);
	putchar('\n');
	table_begin(&table, headings);
	for (size_t i = 0; i < scan->nr_findings; i++) {
		const struct tv_aux_finding *finding = &scan->findings[i];

		table_text(&table, tv_aux_finding_name(finding));
		table_cell(&table, "%s",
			   owner_name(name, finding->stream.cpu, finding->stream.tid, scan));
		table_cell(&table, "0x%llx", finding->offset);
		if (finding->stamp == TV_NO_STAMP)
			table_text(&table, "none");
		else
			table_cell(&table, "0x%llx", finding->stamp);
	}
	table_end(&table, stdout, SCAN_INDENT);
	if (left_out)
		printf("%*sand %llu more (see --findings)\n", SCAN_INDENT, "", left_out);
}

static void print_notes(const char *label, const struct tv_notes *notes)
{
	for (unsigned int i = 0; i < notes->count; i++)
		scan_print_field(i ? "" : label, notes->note[i].text);
}

void scan_print(const char *path, const struct tv_scan *scan, const struct tv_tolerance *tolerance)
{
	scan_print_verdict(path, scan, tolerance);
	print_format(scan);
	if (scan->is_perf) {
		print_cpu(scan);
		print_regs("User regs", scan->info.arch, scan->info.events.regs_user);
		print_regs("Intr regs", scan->info.arch, scan->info.events.regs_intr);
		print_records(scan);
	}
	if (scan->aux_format)
		print_trace(scan);
	print_notes("Warnings", &scan->warnings);
	print_notes("Unchecked", &scan->unchecked);
	if (!scan->unchecked.count)
		scan_print_field("Unchecked", "nothing");
	if (scan->nr_rows && (scan->verdict >= TV_LOSSY || scan->rows[0]->cpu >= 0))
		print_rows(scan);
	if (scan->nr_findings)
		print_findings(scan);
	scan_print_causes(stdout, scan);
}
