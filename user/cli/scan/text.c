// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/perf_event.h>
#include <stdarg.h>

#include <tracevet/codes.h>

#include "cli/cli.h"
#include "cli/scan/view.h"
#include "cli/table.h"
#include "lib/base/escape.h"
#include "lib/counters/advice.h"
#include "lib/regs/regs.h"

#define INDENT 2
#define LABEL_WIDTH 11
#define STRIP_WIDTH 40

#define PACKET_ADVICE                                                                              \
	"These bytes were skipped up to the next PSB; 'tracevet dump' shows what led up to them. " \
	"Copy the file again, or record again."

#define FILE_ADVICE                                                                           \
	"The counts cover what could be read. Copy the file again, or record again and stop " \
	"perf with Ctrl-C or SIGTERM."

/* The counter that each mark stands for; errors have two. */
static const struct {
	char letter;
	enum tv_domain domain;
	u32 code;
} marks[TV_NR_MARKS] = {
	[TV_MARK_ERROR] = { 'E', TV_DOMAIN_IPT, 0 },
	[TV_MARK_OVERFLOW] = { 'O', TV_DOMAIN_PT, TV_PT_OVF },
	[TV_MARK_TRUNCATED] = { 'T', TV_DOMAIN_PERF, TV_PERF_AUX_TRUNCATED },
	[TV_MARK_LOST_RECORDS] = { 'L', TV_DOMAIN_PERF, TV_PERF_LOST_RECORDS },
	[TV_MARK_LOST_SAMPLES] = { 'S', TV_DOMAIN_PERF, TV_PERF_LOST_SAMPLES },
	[TV_MARK_PARTIAL] = { 'P', TV_DOMAIN_PERF, TV_PERF_AUX_PARTIAL },
	[TV_MARK_COLLISION] = { 'C', TV_DOMAIN_PERF, TV_PERF_AUX_COLLISION },
	[TV_MARK_THROTTLE] = { 'H', TV_DOMAIN_PERF, TV_PERF_THROTTLE },
};

/* A list with commas, which is cut off where it does not fit. */
struct list {
	char text[1024];
};

static void __printf(2, 3) list_add(struct list *list, const char *fmt, ...)
{
	size_t used = strlen(list->text);
	va_list args;

	if (used && used + 2 < sizeof(list->text))
		used = stpcpy(list->text + used, ", ") - list->text;
	va_start(args, fmt);
	vsnprintf(list->text + used, sizeof(list->text) - used, fmt, args);
	va_end(args);
}

static void print_field(const char *label, const char *text)
{
	if (!*text)
		return;
	printf("%*s%-*s", INDENT, "", LABEL_WIDTH, label);
	cli_wrap(stdout, INDENT + LABEL_WIDTH, tv_escaped(text));
}

static const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}

static void print_format(const struct tv_scan *scan)
{
	const struct tv_perf_info *info = &scan->info;
	struct list list = {};

	list_add(&list, scan->is_perf ? "perf.data %s" : "%s Intel PT", scan_format(scan));
	list_add(&list, "%llu bytes", scan->size);
	if (info->compressed)
		list_add(&list, "compressed");
	if (*info->version)
		list_add(&list, "perf %s", info->version);
	if (*info->kernel)
		list_add(&list, "Linux %s", info->kernel);
	print_field("Format", list.text);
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
	print_field("CPU", list.text);
}

static void print_regs(const char *label, const char *arch, u64 mask)
{
	struct tv_reg_names names;
	char text[TV_REG_LIST_SIZE];

	tv_reg_names(&names, tv_regs_of(arch), mask);
	print_field(label, tv_reg_names_join(text, &names, ' '));
}

static void print_records(const struct tv_scan *scan)
{
	const u64 samples = scan->total.samples, aux = scan->total.perf[TV_PERF_AUX_RECORDS];
	struct list list = {};

	list_add(&list, "%llu sample%s", samples, plural(samples));
	if (scan->filtered_samples)
		list_add(&list, "%llu more filtered out by BPF", scan->filtered_samples);
	if (scan->info.events.sample_types & PERF_SAMPLE_AUX)
		list_add(&list, "the trace inside samples was not decoded");
	if (aux)
		list_add(&list, "%llu AUX record%s", aux, plural(aux));
	print_field("Records", list.text);
}

static void print_trace(const struct tv_scan *scan)
{
	const struct tv_pt_counts *pt = &scan->pt;
	struct list list = {}, packets = {};

	list_add(&list, "%s%s", scan->aux_format, scan->snapshot ? " snapshots" : "");
	list_add(&list, "%llu bytes in %u stream%s",
		 scan->has_pt ? pt->bytes : scan->total.aux_stored, scan->nr_streams,
		 plural(scan->nr_streams));
	if (!scan->has_pt)
		list_add(&list, "payload not decoded");
	if (pt->bytes_before_psb)
		list_add(&list, "%llu before a first PSB", pt->bytes_before_psb);
	if (pt->bytes_skipped)
		list_add(&list, "%llu skipped after errors", pt->bytes_skipped);
	if (pt->bytes_cut)
		list_add(&list, "%llu in a packet cut short", pt->bytes_cut);
	print_field("Trace", list.text);

	for (enum tv_pt_type type = 0; type < TV_PT_NR_TYPES; type++) {
		if (pt->packets[type])
			list_add(&packets, "%s=%llu", tv_pt_type_name(type), pt->packets[type]);
	}
	print_field("Packets", packets.text);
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
	u8 cells[STRIP_WIDTH];

	tv_timeline_render(&row->timeline, scan->first, scan->last, cells, STRIP_WIDTH);
	for (size_t i = 0; i < STRIP_WIDTH; i++)
		strip[i] = cells[i] ? marks[__builtin_ctz(cells[i])].letter : '.';
	table_text(table, strip);
}

static u64 count_of(const struct tv_scan_counts *counts, enum tv_mark mark)
{
	if (mark == TV_MARK_ERROR)
		return counts->errors;
	return mark == TV_MARK_OVERFLOW ? counts->overflows : counts->perf[marks[mark].code];
}

/* Each kind by itself: perf can record one loss both as lost records and as lost samples. */
static void losses_cell(struct table *table, const struct tv_scan_counts *counts)
{
	struct list list = {};

	for (enum tv_mark mark = 0; mark < TV_NR_MARKS; mark++) {
		if (count_of(counts, mark))
			list_add(&list, "%c %llu", marks[mark].letter, count_of(counts, mark));
	}
	if (counts->aux_missing)
		list_add(&list, "M %llu", counts->aux_missing);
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
	table_end(&table, stdout, INDENT);
}

static void print_findings(const struct tv_scan *scan)
{
	static const char *const headings[] = { "FINDING", "STREAM", ">OFFSET", ">LAST TSC", NULL };
	const u64 left_out = scan->total.overflows + scan->total.errors - scan->nr_findings;
	struct table table;
	char name[24];

	putchar('\n');
	table_begin(&table, headings);
	for (size_t i = 0; i < scan->nr_findings; i++) {
		const struct tv_scan_finding *finding = &scan->findings[i];

		table_text(&table, tv_scan_finding_name(finding));
		table_cell(&table, "%s",
			   owner_name(name, finding->stream.cpu, finding->stream.tid, scan));
		table_cell(&table, "0x%llx", finding->pt.offset);
		if (finding->pt.tsc == TV_PT_NO_TSC)
			table_text(&table, "none");
		else
			table_cell(&table, "0x%llx", finding->pt.tsc);
	}
	table_end(&table, stdout, INDENT);
	if (left_out)
		printf("%*sand %llu more (see --findings)\n", INDENT, "", left_out);
}

static void advise(char letter, const char *name, u64 count, const char *meaning,
		   const char *advice)
{
	char text[1024];

	if (!count)
		return;
	printf("\n%*s%s%c  %s: %llu%s\n%*s", INDENT, "", cli_colour(stdout, COLOUR_BOLD), letter,
	       name, count, cli_colour(stdout, COLOUR_NONE), INDENT + 3, "");
	snprintf(text, sizeof(text), "%s %s", meaning, advice);
	cli_wrap(stdout, INDENT + 3, text);
}

static void advise_on_error(enum tv_pt_status status, u64 count, const char *meaning)
{
	advise(marks[TV_MARK_ERROR].letter, tv_code_name(TV_DOMAIN_IPT, status), count, meaning,
	       PACKET_ADVICE);
}

static void advise_on_mark(const struct tv_scan *scan, enum tv_mark mark)
{
	const enum tv_domain domain = marks[mark].domain;
	const u32 code = marks[mark].code;
	const char *meaning = tv_code_meaning(domain, code), *advice = tv_code_advice(domain, code);

	if (mark == TV_MARK_LOST_SAMPLES && !scan->kernel_lost_samples) {
		meaning = "This is perf record's closing count of the records that found the data "
			  "ring full. Any lost_records are the same loss, so do not add them.";
		advice = tv_code_advice(domain, TV_PERF_LOST_RECORDS);
	}
	advise(marks[mark].letter, tv_code_name(domain, code), count_of(&scan->total, mark),
	       meaning, advice);
}

static void print_advice(const struct tv_scan *scan)
{
	advise_on_error(TV_PT_BAD_OPC, scan->pt.bad_opc, "A byte starts no Intel PT packet.");
	advise_on_error(TV_PT_BAD_PACKET, scan->pt.bad_packet,
			"A packet has a payload that is not allowed.");
	for (enum tv_mark mark = TV_MARK_OVERFLOW; mark < TV_NR_MARKS; mark++)
		advise_on_mark(scan, mark);
	advise('M', "bytes of trace missing", scan->total.aux_missing,
	       "The kernel announced trace data that is not in the file.",
	       "Let the recorder finish and give it a larger buffer, and scan the file as it was recorded.");
}

static void print_damage(const struct tv_perf_damage *damage)
{
	char text[512];

	snprintf(text, sizeof(text), "%s%soffset %llu: %s. %s", damage->part,
		 *damage->part ? ", " : "", damage->offset, damage->text, FILE_ADVICE);
	print_field("Damage", text);
}

void scan_print(const char *path, const struct tv_scan *scan)
{
	static const enum colour colours[] = { COLOUR_GOOD, COLOUR_WARN, COLOUR_BAD };

	printf("%s: %s%s%s\n", tv_escaped(path), cli_colour(stdout, colours[scan->verdict]),
	       tv_verdict_name(scan->verdict), cli_colour(stdout, COLOUR_NONE));
	if (*scan->info.damage.text)
		print_damage(&scan->info.damage);
	print_format(scan);
	if (scan->is_perf) {
		print_cpu(scan);
		print_regs("User regs", scan->info.arch, scan->info.events.regs_user);
		print_regs("Intr regs", scan->info.arch, scan->info.events.regs_intr);
		print_records(scan);
	}
	if (scan->aux_format)
		print_trace(scan);
	if (scan->nr_rows && (scan->verdict != TV_CLEAN || scan->rows[0]->cpu >= 0))
		print_rows(scan);
	if (scan->nr_findings)
		print_findings(scan);
	print_advice(scan);
}
