// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "cli/cli.h"
#include "cli/counters_view.h"
#include "cli/run/result.h"
#include "cli/scan/view.h"
#include "cli/terms.h"
#include "lib/base/append.h"
#include "lib/base/escape.h"

#define INDENT 2
#define MAX_CLEAN_LINES 10
#define SEEN_SIZE 320

#define CONTAINERS                                                                              \
	"Only the command's own descendants are watched. A container that a daemon starts, as " \
	"with 'docker run', is not among them: name its cgroup, or a parent of that, with "     \
	"--cgroup. If the job is not meant to record, give --allow-unwatched."

#define WRONG_CGROUP                                                                                   \
	"Check the path against the last line of /proc/PID/cgroup for a process of the job. If it is " \
	"not meant to record, give --allow-unwatched."

static void print_sentence(FILE *out, const char *text)
{
	fprintf(out, "%*s", INDENT, "");
	cli_wrap(out, INDENT, tv_escaped(text));
}

/* It stays one line, for logs that show no more. */
static void print_headline(FILE *out, const struct tv_run *run)
{
	const char *const reason = tv_judgement_reason(&run->job.judgement);
	const struct tv_command *command = &run->command;
	const bool passed = !reason && !command->status;

	fprintf(out, "tracevet: %s%s%s: ", cli_colour(out, passed ? COLOUR_GOOD : COLOUR_BAD),
		passed ? "passed" : "failed", cli_colour(out, COLOUR_NONE));
	fputs(tv_escaped(run->argv[0]), out);
	if (command->signal)
		fprintf(out, " was ended by signal %d (%s)", command->signal,
			strsignal(command->signal));
	else
		fprintf(out, " exited with status %d", command->status);
	if (reason)
		fprintf(out, ", %s %s", command->status ? "and" : "but", tv_escaped(reason));
	putc('\n', out);
}

/* Says nothing of a negative @count. */
static void count_up(char text[static SEEN_SIZE], const char *lead, s64 count, const char *one,
		     const char *many)
{
	if (count >= 0)
		tv_append(text, SEEN_SIZE, "%s %lld %s. ", lead, count, count == 1 ? one : many);
}

static void print_what_was_seen(FILE *out, const struct tv_run *run)
{
	const struct tv_judgement *judgement = &run->job.judgement;
	char text[SEEN_SIZE] = "";

	count_up(text, "Watched libipt in", tv_run_nr_watched(run, TV_WANT_LIBIPT), "process",
		 "processes");
	count_up(text, "Watched CUDA in", tv_run_nr_watched(run, TV_WANT_CUDART), "process",
		 "processes");
	count_up(text, "Watched", (s64)run->job.recorders.count ?: -1, "recorder", "recorders");
	count_up(text, "Scanned", (s64)run->job.recordings.nr_scanned ?: -1, "recording",
		 "recordings");
	if (!tv_judgement_reason(judgement))
		tv_append(text, sizeof(text), "%s",
			  judgement->has_tolerated ? "The loss is tolerated." :
			  *judgement->gap.text	   ? "No loss was counted in what was watched." :
						     "No loss was counted.");
	if (*text)
		print_sentence(out, text);
}

static void print_recordings(FILE *out, const struct tv_run *run)
{
	const struct tv_tolerance *tolerance = &run->job.judgement.tolerance;
	u64 nr_clean = 0;

	for (const struct tv_recording *each = run->job.recordings.first; each; each = each->next) {
		if (!*each->error.text && each->scan.verdict == TV_CLEAN &&
		    ++nr_clean > MAX_CLEAN_LINES)
			continue;
		fprintf(out, "%*s", INDENT, "");
		if (!*each->error.text) {
			scan_print_line(out, each->path, &each->scan, tolerance);
			continue;
		}
		fprintf(out, "%s: not scanned: ", tv_escaped(each->path));
		fprintf(out, "%s\n", tv_escaped(each->error.text));
	}
	if (nr_clean > MAX_CLEAN_LINES)
		fprintf(out, "%*sand %llu more that are clean\n", INDENT, "",
			nr_clean - MAX_CLEAN_LINES);
}

static void print_recordings_advice(FILE *out, const struct tv_run *run)
{
	for (const struct tv_recording *each = run->job.recordings.first; each; each = each->next) {
		if (!tv_causes_objection(&each->scan.causes, &run->job.judgement.tolerance))
			continue;
		fprintf(out, "\nIn %s:", tv_escaped(each->path));
		scan_print_causes(out, &each->scan);
	}
}

void result_print(FILE *out, const struct tv_run *run)
{
	const struct tv_recordings *recordings = &run->job.recordings;
	const struct tv_judgement *judgement = &run->job.judgement;
	const enum tv_shown_opens opens = tv_run_telling_opens(run);

	print_headline(out, run);
	print_what_was_seen(out, run);
	if (run->job.lacks_recorder && !run->command.status && !judgement->allow_unwatched)
		print_sentence(out, *run->job.scope.cgroup ? WRONG_CGROUP : CONTAINERS);
	counters_print_table(out, &run->job.counters, opens);
	print_recordings(out, run);
	for (size_t i = 0; i < recordings->nr_unchecked; i++)
		print_sentence(out, recordings->unchecked[i]);
	tv_for_each_cause(cause, &recordings->fileless)
		print_sentence(out, cause->advice);
	if (*judgement->gap.text && tv_judgement_reason(judgement) != judgement->gap.text)
		fprintf(out, "%*sNot watched: %s\n", INDENT, "", tv_escaped(judgement->gap.text));
	print_recordings_advice(out, run);
	counters_print_advice(out, &run->job.counters, opens, run->job.told);
	counters_print_blind_spots(out, &run->job.counters);
}

static void put_recordings(struct tv_json *json, const struct tv_run *run)
{
	const struct tv_recordings *recordings = &run->job.recordings;

	tv_json_array(json, "recordings");
	for (const struct tv_recording *each = recordings->first; each; each = each->next) {
		if (*each->error.text)
			scan_json_refusal(json, each->path, &each->error);
		else
			scan_json(json, each->path, &each->scan, &run->job.judgement.tolerance);
	}
	tv_json_array_end(json);
	tv_json_array(json, "unchecked");
	for (size_t i = 0; i < recordings->nr_unchecked; i++)
		tv_json_string(json, NULL, recordings->unchecked[i]);
	tv_json_array_end(json);
}

void result_json(FILE *out, const struct tv_run *run)
{
	struct tv_json json = { .out = out };

	tv_json_object(&json, NULL);
	tv_json_u64(&json, "status", run->command.status);
	if (run->command.signal)
		tv_json_u64(&json, "signal", run->command.signal);
	judgement_json(&json, &run->job.judgement);
	tv_json_u64(&json, "recorders", run->job.recorders.count);
	counters_json(&json, &run->job.counters);
	put_recordings(&json, run);
	tv_json_object_end(&json);
}
