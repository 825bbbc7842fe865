// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <dirent.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <tracevet/number.h>

#include "lib/base/clock.h"
#include "lib/job/recordings.h"
#include "lib/scan/folder.h"

/* --switch-output puts the time, to a hundredth of a second, after the name of each piece. */
#define STAMP_LENGTH 16

static void __printf(2, 3) note_unchecked(struct tv_recordings *recordings, const char *fmt, ...)
{
	char text[sizeof(recordings->unchecked[0])];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	for (size_t i = 0; i < recordings->nr_unchecked; i++) {
		if (!strcmp(recordings->unchecked[i], text))
			return;
	}
	if (recordings->nr_unchecked < TV_MAX_JOB_NOTES)
		memcpy(recordings->unchecked[recordings->nr_unchecked++], text, sizeof(text));
}

/* A later file can have the number of one that was removed, but not its time as well. */
static bool is_known(const struct tv_recordings *recordings, const struct stat *file)
{
	for (const struct tv_recording *each = recordings->first; each; each = each->next) {
		if (each->file.st_ino == file->st_ino && each->file.st_dev == file->st_dev &&
		    each->file.st_size == file->st_size &&
		    !memcmp(&each->file.st_mtim, &file->st_mtim, sizeof(file->st_mtim)))
			return true;
	}
	return false;
}

static const char *from_here(const char *path)
{
	char here[PATH_MAX];
	const size_t len = getcwd(here, sizeof(here)) ? strlen(here) : 0;

	return len && !strncmp(path, here, len) && path[len] == '/' ? path + len + 1 : path;
}

static struct tv_recording *append(struct tv_recordings *recordings, const char *shown)
{
	struct tv_recording *recording = calloc(1, sizeof(*recording) + strlen(shown) + 1);

	if (!recording) {
		tv_judge_note(&recordings->judgement->failure, "%s was not scanned: %m", shown);
		return NULL;
	}
	memcpy(recording->path, shown, strlen(shown) + 1);
	*(recordings->last ? &recordings->last->next : &recordings->first) = recording;
	recordings->last = recording;
	return recording;
}

/* Returns NULL if there is nothing new at @path. */
static struct tv_recording *scan(struct tv_recordings *recordings, const char *path,
				 const char *shown)
{
	struct tv_recording *recording;
	struct stat file = {};

	if (!stat(path, &file) && is_known(recordings, &file))
		return NULL;
	recording = append(recordings, shown);
	if (!recording)
		return NULL;
	recording->file = file;
	if (!tv_scan_path(&recording->scan, path, &recordings->options, &recording->error)) {
		*recording->error.text = '\0';
		recordings->nr_scanned++;
	}
	return recording;
}

/* The start of a piece's name, up to and with the dot; or 0 if @name is not one. */
static size_t stem_length(const char *name)
{
	const char *dot = strrchr(name, '.');

	return dot && strlen(dot + 1) == STAMP_LENGTH &&
			       strspn(dot + 1, "0123456789") == STAMP_LENGTH ?
		       dot + 1 - name :
		       0;
}

static void scan_later_pieces(struct tv_recordings *recordings, int dir_fd, const char *first)
{
	const char *const name = basename(first);
	const size_t stem = stem_length(name);
	char path[PATH_MAX], shown[PATH_MAX + NAME_MAX];
	struct dirent **entries;
	struct stat file;
	const int count = stem ? scandirat(dir_fd, ".", &entries, NULL, alphasort) : -1;

	if (stem && count < 0)
		tv_judge_note(&recordings->judgement->gap, "the pieces after %s were not found: %m",
			      first);
	for (int i = 0; i < count; i++) {
		const char *const piece = entries[i]->d_name;

		snprintf(path, sizeof(path), "/proc/self/fd/%d/%s", dir_fd, piece);
		snprintf(shown, sizeof(shown), "%.*s%s", (int)(name - first), first, piece);
		if (stem_length(piece) == stem && !strncmp(piece, name, stem) &&
		    !stat(path, &file) && !tv_is_older(&file.st_mtim, &recordings->began))
			scan(recordings, path, shown);
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
}

/*
 * The pieces from @first on are one recording. It may have a piece with nothing in it, and the
 * record that announces some trace may come a piece after the trace itself.
 */
static void join_pieces(struct tv_recording *first)
{
	u64 announced = 0, stored = 0;
	bool has_data = false;

	for (const struct tv_recording *each = first; each; each = each->next) {
		announced += each->scan.total.aux_announced;
		stored += each->scan.total.aux_stored;
		has_data |= !*each->error.text && !tv_causes_have(&each->scan.causes, TV_EMPTY);
	}
	for (struct tv_recording *each = first; each && first->next; each = each->next) {
		struct tv_scan *piece = &each->scan;

		if (has_data) {
			tv_causes_drop(&piece->causes, TV_CAUSE_NO_SAMPLES);
			tv_causes_drop(&piece->causes, TV_CAUSE_NO_TRACE);
		}
		if (stored >= announced)
			tv_causes_drop(&piece->causes, TV_CAUSE_AUX_MISSING);
		piece->verdict = tv_causes_verdict(&piece->causes);
		piece->loss = tv_causes_loss(&piece->causes);
	}
}

static bool is_in_place(const struct tv_output *output, const char *name)
{
	struct stat held, named;

	return !fstat(output->fd, &held) && !fstatat(output->dir_fd, name, &named, 0) &&
	       held.st_ino == named.st_ino && held.st_dev == named.st_dev;
}

/*
 * Under --threads the file is "data", and the records are in others beside it. Any other file is
 * read by its descriptor, since the job may remove it at any moment.
 */
static void scan_output(struct tv_recordings *recordings, const struct tv_output *output)
{
	struct tv_recording *const before = recordings->last, *recording;
	char path[64], full[PATH_MAX];
	const char *shown;

	tv_output_path(output->fd, full);
	shown = from_here(full);
	if (is_in_place(output, "data") && !faccessat(output->dir_fd, "data.0", F_OK, 0))
		snprintf(path, sizeof(path), "/proc/self/fd/%d/data", output->dir_fd);
	else
		snprintf(path, sizeof(path), "/proc/self/fd/%d", output->fd);
	recording = scan(recordings, path, shown);
	if (recording && recording->scan.info.is_directory && !is_in_place(output, "data")) {
		tv_scan_free(&recording->scan);
		recordings->nr_scanned--;
		tv_error_set(&recording->error, "the job removed its directory first");
	}
	scan_later_pieces(recordings, output->dir_fd, shown);
	join_pieces(before ? before->next : recordings->first);
}

static void add_told(u64 told[static TV_NR_STORED_COUNTERS], const struct tv_scan_counts *total)
{
	for (u32 code = 0; code < TV_NR_STORED_COUNTERS; code++) {
		/* perf stores its last word on lost records as lost samples, which a scan undoes. */
		const u64 count =
			code == TV_PERF_LOST_RECORDS ? total->found[TV_MARK_LOST_RECORDS] :
			code == TV_PERF_LOST_SAMPLES ? total->found[TV_MARK_LOST_SAMPLES] :
						       total->perf[code];

		told[code] = tv_add_capped(told[code], count);
	}
}

/* One that cannot be scanned goes to @trouble. */
static void judge(struct tv_recordings *recordings, const struct tv_recording *recording,
		  struct tv_error *trouble)
{
	add_told(recordings->told_by_all, &recording->scan.total);
	if (*recording->error.text)
		tv_judge_note(trouble, "%s was not scanned: %s", recording->path,
			      recording->error.text);
	else
		tv_judge_causes(recordings->judgement, &recording->scan.causes, recording->path);
}

/* Only perf is expected to have a file that can be scanned. */
static void note_no_file(struct tv_recordings *recordings, const struct tv_job_recorder *recorder)
{
	const char *const program = recorder->seen.program;

	recordings->has_fileless_tracer |= recorder->seen.traces;
	if (*recorder->unsure.text && !strncmp(program, "perf", 4) && !recordings->has_named)
		tv_judge_note(&recordings->judgement->gap,
			      "the recording of %s could not be found (%s), so name it with --scan",
			      program, recorder->unsure.text);
	note_unchecked(recordings,
		       "The payload was not checked for %s, as no perf.data file of it was found.",
		       program);
}

void tv_recordings_add_recorder(struct tv_recordings *recordings,
				const struct tv_job_recorder *recorder)
{
	const struct tv_recording *const before = recordings->last;
	struct tv_judgement *judgement = recordings->judgement;
	bool has_file = false;

	if (recorder->is_running) {
		tv_judge_note(&judgement->gap,
			      "the recorder %s (pid %d) was still running at the end",
			      recorder->seen.program, recorder->seen.pid);
		return;
	}
	for (size_t i = 0; i < recorder->outputs.count; i++) {
		if (!tv_output_is_recording(recorder->outputs.file[i].fd))
			continue;
		scan_output(recordings, &recorder->outputs.file[i]);
		has_file = true;
	}
	if (!has_file)
		note_no_file(recordings, recorder);
	for (const struct tv_recording *each = before ? before->next : recordings->first; each;
	     each = each->next) {
		add_told(recordings->told_by_found, &each->scan.total);
		judge(recordings, each, &judgement->gap);
	}
}

static void visit_named(void *context, const char *path, const struct tv_error *err)
{
	struct tv_recordings *recordings = context;
	struct tv_recording *recording =
		err ? append(recordings, path) : scan(recordings, path, path);

	if (!recording)
		return;
	if (err)
		recording->error = *err;
	else if (recording->file.st_ino &&
		 tv_is_older(&recording->file.st_mtim, &recordings->began))
		note_unchecked(recordings,
			       "%s is older than the job, so it tells nothing of this run.", path);
	judge(recordings, recording, &recordings->judgement->failure);
}

void tv_recordings_add_named(struct tv_recordings *recordings, const char *path)
{
	struct tv_folder_walk walk = { .visit = visit_named, .context = recordings };

	if (tv_is_folder(path))
		tv_walk_folder(&walk, path);
	else
		visit_named(recordings, path, NULL);
}

static u64 counted(const struct tv_counters *set, u32 code)
{
	return tv_counters_total(set, TV_DOMAIN_PERF, code, NULL);
}

/* Snapshot records have no bytes and yet hold trace; an empty truncated one holds none. */
static bool has_no_trace(const struct tv_counters *set)
{
	return tv_counters_watch(set, TV_DOMAIN_PERF, TV_PERF_AUX_RECORDS) &&
	       !counted(set, TV_PERF_AUX_BYTES) &&
	       counted(set, TV_PERF_AUX_RECORDS) <= counted(set, TV_PERF_AUX_TRUNCATED);
}

tv_counter_mask tv_recordings_judge_counters(struct tv_recordings *recordings,
					     const struct tv_counters *set)
{
	tv_counter_mask told = 0;

	for (u32 code = 0; code < TV_NR_STORED_COUNTERS; code++) {
		const u64 count = counted(set, code);

		if (count && (count == recordings->told_by_found[code] ||
			      count == recordings->told_by_all[code]))
			told |= code == TV_PERF_AUX_TRUNCATED ? TV_STOP_COUNTERS : 1U << code;
	}
	tv_judge_counters(recordings->judgement, set, told);
	if (recordings->has_fileless_tracer && has_no_trace(set))
		tv_causes_add(&recordings->fileless, TV_CAUSE_NO_TRACE, 0, "", 1);
	tv_judge_causes(recordings->judgement, &recordings->fileless, NULL);
	return told;
}

void tv_recordings_free(struct tv_recordings *recordings)
{
	while (recordings->first) {
		struct tv_recording *recording = recordings->first;

		recordings->first = recording->next;
		tv_scan_free(&recording->scan);
		free(recording);
	}
	recordings->last = NULL;
}
