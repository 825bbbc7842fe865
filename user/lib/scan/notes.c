// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Says what a verdict did not look at, and what deserves a word but changes no verdict. */
#include "lib/scan/scanner.h"

static void note_unchecked_trace(const struct tv_scanner *scanner, struct tv_notes *notes)
{
	const struct tv_scan *scan = scanner->scan;

	if (scanner->has_payload)
		tv_note(notes, "payload",
			"The %s payload, which is not decoded, and any overflow or damage inside it.",
			scan->aux_format->name);
	if (scan->info.simpleperf.has_branch_lists)
		tv_note(notes, "payload", "The trace, which simpleperf turned into branch lists.");
	if (scan->info.events.sample_types & PERF_SAMPLE_AUX)
		tv_note(notes, "trace in samples", "The trace inside samples (--aux-sample).");
	else if (scan->snapshot)
		tv_note(notes, "between snapshots",
			"What was traced outside the snapshots, which the ring overwrote.");
	if (scanner->nr_pushed_gaps)
		tv_note(notes, "gaps",
			"What lay in the gaps that the tracer declared (%llu in all).",
			scanner->nr_pushed_gaps);
	if (scanner->aux_sizes_unknown)
		tv_note(notes, "missing trace",
			"Whether trace is missing, as simpleperf compressed it.");
	if (scanner->nr_wraps)
		tv_note(notes, "TRBE wraps",
			"Whether a little trace is missing where the TRBE buffer wrapped (%llu in all).",
			scanner->nr_wraps);
}

static void note_unchecked_records(const struct tv_scanner *scanner, struct tv_notes *notes)
{
	const struct tv_perf_info *info = &scanner->scan->info;

	if (*info->damage.text)
		tv_note(notes, "past the damage", "Whatever the recording held beyond the damage.");
	if (scanner->is_pushed)
		tv_note(notes, "tracer's losses", "Any loss that the tracer did not pass on.");
	else if (!scanner->scan->is_perf)
		tv_note(notes, "kernel's losses",
			"What the kernel or the recorder lost, of which a raw trace has no record.");
	if (info->events.overwrite)
		tv_note(notes, "overwrite ring",
			"What the overwrite ring dropped: it keeps only the newest records.");
	else if (*info->version && !info->events.counts_lost && scanner->scan->total.samples)
		tv_note(notes, "last losses",
			"Records lost at the very end, which perf can tell of only since Linux 6.1.");
	if (!scanner->ending.checked && !*info->damage.text)
		tv_note(notes, "end", "%s",
			info->is_pipe ?
				"The end of this pipe recording: a recorder that was killed would "
				"have left no sign in it." :
				"The end of each data.N file, whose size the directory does not keep.");
	if (scanner->nr_unknown)
		tv_note(notes, "unknown records",
			"Records of an unknown type, such as %u (%llu in all), which perf warns of too.",
			scanner->unknown_type, scanner->nr_unknown);
	if (info->has_surplus && !*info->damage.text)
		tv_note(notes, "surplus bytes", "Bytes after the end that the header gives.");
}

static void note_warnings(const struct tv_scanner *scanner, struct tv_notes *notes)
{
	const struct tv_scan *scan = scanner->scan;

	if (scanner->nr_map_timeouts)
		tv_note(notes, "map timeout",
			"perf timed out reading the memory maps of running processes (%llu in all), so "
			"some addresses will have no name. Raise --proc-map-timeout.",
			scanner->nr_map_timeouts);
	/* An overwrite ring is written backwards. */
	if (scanner->times.nr_late && !scan->info.events.overwrite)
		tv_note(notes, "out of order",
			"Records are out of order (%llu in all), and perf will show them later than they "
			"took place.",
			scanner->times.nr_late);
	if (scanner->lost_while_paused)
		tv_note(notes, "paused ring",
			"Records were turned away while perf had paused the overwrite ring to read it.");
	if (scan->trace.doubt && scan->verdict == TV_CLEAN)
		tv_note(notes, scan->trace.doubt_subject, "%s", scan->trace.doubt);
}

void tv_scanner_make_notes(struct tv_scanner *scanner)
{
	note_unchecked_trace(scanner, &scanner->scan->unchecked);
	note_unchecked_records(scanner, &scanner->scan->unchecked);
	note_warnings(scanner, &scanner->scan->warnings);
}
