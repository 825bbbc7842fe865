// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A file's header gives the size of its records. A pipe and the data.N files of a directory have no
 * such size, so only what they hold can show that they were cut between two records.
 */
#include "lib/scan/scanner.h"

static void cut_short(struct tv_scanner *scanner, const char *text)
{
	tv_perf_note_damage(&scanner->scan->info.damage, "", scanner->scan->size, "%s", text);
}

/* Both begin with a process id. A COMM goes on with its thread and name, an EXIT with its parent. */
void tv_scanner_follow_task(struct tv_scanner *scanner, const struct tv_perf_record *record)
{
	static const char forked[] = "perf-exec";
	const struct tv_bytes *bytes = &record->bytes;
	struct tv_ending *ending = &scanner->ending;
	const u32 pid = tv_get32(bytes, 8);

	if (record->type == PERF_RECORD_EXIT) {
		ending->saw_exit |= pid == ending->pid && tv_get32(bytes, 16) == pid;
		return;
	}
	if (!ending->pid) {
		ending->pid = pid;
		ending->forked_by_perf = tv_bytes_hold(bytes, 16, sizeof(forked)) &&
					 !memcmp(bytes->start + 16, forked, sizeof(forked));
	}
	ending->saw_exec |= pid == ending->pid && record->misc & PERF_RECORD_MISC_COMM_EXEC;
}

/* Whether the recording is of a command that perf started, with all of that command's records. */
static bool follows_command(const struct tv_scanner *scanner)
{
	const struct tv_perf_events *events = &scanner->scan->info.events;

	return events->follows_exec && events->reports_exit && !events->overwrite &&
	       (scanner->ending.forked_by_perf || scanner->ending.saw_exec);
}

/* A missing FINISHED_ROUND proves nothing, since perf inject writes records after the last one. */
static void check_pipe(struct tv_scanner *scanner)
{
	struct tv_ending *ending = &scanner->ending;

	ending->checked = ending->saw_closing_count || follows_command(scanner);
	/* With a closing count, perf had its last word, and the EXIT was among what was lost. */
	if (ending->checked && !ending->saw_closing_count && !ending->saw_exit)
		cut_short(scanner, "the recording ends before its command did: perf was stopped, "
				   "or the copy was cut");
}

static void check_directory(struct tv_scanner *scanner)
{
	const struct tv_scan *scan = scanner->scan;
	const u64 last_sample_time = scan->info.last_sample_time;

	if (scanner->times.last < last_sample_time && last_sample_time < TV_NO_TIME_FROM)
		cut_short(scanner, "a data.N file was cut: the header's last sample is in none");
	else if (scan->total.samples && follows_command(scanner) && !scanner->ending.saw_exec &&
		 !scan->total.found[TV_MARK_LOST_RECORDS])
		cut_short(scanner, "a data.N file was cut: the command's start is in none");
}

void tv_scanner_check_ending(struct tv_scanner *scanner)
{
	if (scanner->scan->info.is_pipe)
		check_pipe(scanner);
	else if (scanner->scan->info.is_directory)
		check_directory(scanner);
	else
		scanner->ending.checked = true;
}
