// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A scan's verdict, its share lost and its causes, for people. */
#include "cli/cli.h"
#include "cli/scan/view.h"
#include "lib/base/append.h"
#include "lib/base/escape.h"

#define CAUSE_INDENT (SCAN_INDENT + 3)

static void print_verdict(FILE *out, const char *path, enum tv_verdict verdict)
{
	static const enum colour colours[TV_NR_VERDICTS] = { COLOUR_GOOD, COLOUR_WARN, COLOUR_WARN,
							     COLOUR_BAD };

	fprintf(out, "%s: %s%s%s", tv_escaped(path), cli_colour(out, colours[verdict]),
		tv_verdict_name(verdict), cli_colour(out, COLOUR_NONE));
}

/* With two decimals, as perf gives it, or as many as it takes to show that there is any. */
static const char *percent(char text[static 32], double share)
{
	double least = 1e-4;
	int decimals = 2;

	for (; share < least && decimals < 12; decimals++)
		least /= 10;
	snprintf(text, 32, "%.*f%%", decimals, 100 * share);
	return text;
}

static bool is_tolerated(const struct tv_scan *scan, const struct tv_tolerance *tolerance)
{
	return scan->verdict != TV_CLEAN && !tv_causes_objection(&scan->causes, tolerance);
}

static void print_loss(const struct tv_scan *scan, const struct tv_tolerance *tolerance)
{
	const struct tv_cause *objection = tv_causes_objection(&scan->causes, tolerance);
	char text[256] = "", number[32];
	const char *whole = "samples";

	tv_for_each_cause(cause, &scan->causes) {
		if (cause->kind == TV_CAUSE_TRUNCATED && cause->share >= scan->loss)
			whole = "time, on the CPU or thread that lost most";
	}
	if (scan->loss < 0)
		tv_append(text, sizeof(text), "a share that the recording does not tell");
	else
		tv_append(text, sizeof(text), "%s of the %s", percent(number, scan->loss), whole);
	if (!objection)
		tv_append(text, sizeof(text), ", which is tolerated");
	else if (tolerance->max_loss && objection->verdict == TV_LOSSY)
		tv_append(text, sizeof(text), "; --max-loss does not cover %s%s", objection->name,
			  objection->share < 0 ? ", whose share is unknown" : "");
	scan_print_field("Lost", text);
}

void scan_print_verdict(const char *path, const struct tv_scan *scan,
			const struct tv_tolerance *tolerance)
{
	const struct tv_perf_damage *damage = &scan->info.damage;
	char text[256];

	print_verdict(stdout, path, scan->verdict);
	putchar('\n');
	if (*damage->text) {
		snprintf(text, sizeof(text), "%s%soffset %llu: %s.", damage->part,
			 *damage->part ? ", " : "", damage->offset, damage->text);
		scan_print_field("Damage", text);
	}
	if (scan->verdict == TV_LOSSY)
		print_loss(scan, tolerance);
}

/* A damaged or an empty recording is so only once. */
static bool has_count(const struct tv_cause *cause)
{
	return cause->kind != TV_CAUSE_BAD_FILE && cause->verdict != TV_EMPTY;
}

static void print_name(FILE *out, const struct tv_cause *cause, const char *separator)
{
	if (cause->kind == TV_CAUSE_ITRACE && cause->code != TV_CODE_OTHER)
		fputs("itrace ", out);
	fputs(cause->name, out);
	if (has_count(cause))
		fprintf(out, "%s%llu", separator, cause->count);
}

void scan_print_causes(FILE *out, const struct tv_scan *scan)
{
	tv_for_each_cause(cause, &scan->causes) {
		char text[1024];

		fprintf(out, "\n%*s%s%c  ", SCAN_INDENT, "", cli_colour(out, COLOUR_BOLD),
			cause->letter ?: '-');
		print_name(out, cause, ": ");
		fprintf(out, "%s\n%*s", cli_colour(out, COLOUR_NONE), CAUSE_INDENT, "");
		snprintf(text, sizeof(text), "%s %s", cause->meaning, cause->advice);
		cli_wrap(out, CAUSE_INDENT, text);
	}
	/* These are quoted already, and a broken line could not be pasted. */
	if (scan->next_command)
		fprintf(out, "\n%*sRun next:\n%*s%s\n", SCAN_INDENT, "", CAUSE_INDENT, "",
			scan->next_command);
	cli_print_sysctl(out, SCAN_INDENT, scan->next_sysctl);
}

static void print_subjects(FILE *out, const char *label, const struct tv_notes *notes)
{
	for (unsigned int i = 0; i < notes->count; i++)
		fprintf(out, "%s%s", i ? ", " : label, notes->note[i].subject);
}

void scan_print_line(FILE *out, const char *path, const struct tv_scan *scan,
		     const struct tv_tolerance *tolerance)
{
	char number[32];

	print_verdict(out, path, scan->verdict);
	if (scan->loss > 0)
		fprintf(out, ", %s lost", percent(number, scan->loss));
	if (is_tolerated(scan, tolerance))
		fputs(", tolerated", out);
	tv_for_each_cause(cause, &scan->causes) {
		fputs(cause == scan->causes.cause ? " (" : ", ", out);
		print_name(out, cause, " ");
	}
	if (scan->causes.count)
		putc(')', out);
	print_subjects(out, "; warnings: ", &scan->warnings);
	print_subjects(out, "; unchecked: ", &scan->unchecked);
	putc('\n', out);
}
