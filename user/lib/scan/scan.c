// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Tells what kind of recording an input is, and reads it through. */
#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "lib/scan/sniff.h"
#include "lib/scan/traces.h"

#define DEFAULT_MAX_THREADS 8 /* by then, memory is the limit */
#define DEFAULT_FINDINGS 10
#define PROGRESS_STEP (2 << 20)

static unsigned int default_threads(void)
{
	cpu_set_t cpus;

	/* The call fails only where there are more CPUs than a cpu_set_t holds. */
	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		return DEFAULT_MAX_THREADS;
	return MIN(CPU_COUNT(&cpus), DEFAULT_MAX_THREADS);
}

struct tv_scan_options tv_scan_defaults(void)
{
	return (struct tv_scan_options){
		.isa = tv_best_isa(),
		.nr_threads = default_threads(),
		.max_findings = DEFAULT_FINDINGS,
	};
}

void tv_scanner_progress(struct tv_scanner *scanner, u64 offset)
{
	const struct tv_scan_options *options = &scanner->options;
	struct tv_input *in = scanner->in;

	scanner->next_progress = offset + PROGRESS_STEP;
	tv_input_release(in, offset);
	if (options->progress)
		options->progress(options->context, scanner->base + offset,
				  in->has_size && !scanner->base ? in->size : 0);
}

static int take_record(struct tv_scanner *scanner, struct tv_perf_reader *reader,
		       const struct tv_perf_record *record)
{
	const struct tv_bytes *bytes = &record->bytes;

	if (record->type == PERF_RECORD_SAMPLE)
		tv_scanner_count_samples(scanner, reader, bytes);
	else if (record->type == TV_RECORD_AUXTRACE)
		return tv_scanner_add_trace(scanner, record);
	else if (record->type == TV_RECORD_AUXTRACE_INFO)
		return tv_scanner_set_format(scanner, tv_aux_format_of(tv_get32(bytes, 8)), bytes);
	else
		tv_scanner_count_record(scanner, record);
	return 0;
}

static int scan_records(struct tv_scanner *scanner, struct tv_perf_reader *reader)
{
	struct tv_perf_record record;
	int ret;

	while ((ret = tv_perf_next(reader, &record, scanner->err)) > 0) {
		ret = take_record(scanner, reader, &record);
		if (ret)
			break;
		tv_scanner_reach(scanner, record.offset);
	}
	tv_perf_end(reader);
	return ret;
}

static int scan_raw(struct tv_scanner *scanner, const u8 *start, size_t size)
{
	const char *const container = tv_sniff_container(start, size);

	if (!size)
		return tv_fail(scanner->err, "%s is empty", scanner->in->name);
	if (container)
		return tv_fail(scanner->err, "%s is %s", scanner->in->name, container);
	/* As after `perf record -o - ./job >file`, if something else wrote there first. */
	if (memmem(start, MIN(size, TV_SNIFF_SIZE), "PERFILE2", TV_PERF_MAGIC_SIZE))
		return tv_fail(scanner->err, "%s has other bytes before its perf.data header",
			       scanner->in->name);
	return tv_scanner_raw_trace(scanner);
}

/* Scans the scanner's input, which is the data.N file @part unless that is NULL. */
static int scan_input(struct tv_scanner *scanner, const char *part)
{
	struct tv_scan *scan = scanner->scan;
	const u8 *start;
	const size_t size = tv_input_view(scanner->in, 0, TV_SNIFF_SIZE, &start);
	struct tv_perf_reader reader;
	int ret;

	scanner->next_progress = PROGRESS_STEP;
	scan->is_perf = part || (size >= TV_PERF_MAGIC_SIZE && tv_perf_is_magic(start));
	if (part)
		tv_perf_begin_part(&reader, scanner->in, &scan->info, part);
	else if (scan->is_perf)
		tv_perf_begin(&reader, scanner->in, &scan->info);
	ret = scan->is_perf ? scan_records(scanner, &reader) : scan_raw(scanner, start, size);
	tv_scanner_flush_traces(scanner);
	scanner->base = scan->size += tv_input_size(scanner->in);
	return ret;
}

static int scan_file(struct tv_scanner *scanner, const char *path, const char *part)
{
	struct tv_input in;
	int ret;

	if (tv_input_open(&in, path, scanner->options.map, scanner->err))
		return -1;
	scanner->in = &in;
	ret = scan_input(scanner, part);
	scanner->in = NULL;
	/* If the input itself failed, that is the cause of whatever else went wrong. */
	return tv_input_close(&in, scanner->err) ?: ret;
}

static int scan_file_in(struct tv_scanner *scanner, const char *dir, const char *name, bool is_part)
{
	char path[PATH_MAX + NAME_MAX];

	snprintf(path, sizeof(path), "%s/%s", dir, name);
	return scan_file(scanner, path, is_part ? name : NULL);
}

static int is_part(const struct dirent *entry)
{
	return tv_is_part_name(entry->d_name);
}

/* perf record --threads writes data.0, data.1 and so on beside "data", one for each ring. */
static int scan_parts(struct tv_scanner *scanner, const char *dir)
{
	struct tv_perf_info *info = &scanner->scan->info;
	struct dirent **parts;
	const int nr_parts = scandir(dir, &parts, is_part, versionsort);
	int ret = 0;

	if (nr_parts < 0)
		return tv_fail(scanner->err, "%s: %m", dir);
	for (int i = 0; i < nr_parts; i++) {
		if (strtol(parts[i]->d_name + 5, NULL, 10) != i)
			tv_perf_note_damage(&info->damage, "", 0, "the directory lacks data.%d", i);
		ret = ret ?: scan_file_in(scanner, dir, parts[i]->d_name, true);
		free(parts[i]);
	}
	free(parts);
	if ((u64)nr_parts < MAX(info->nr_rings, 1))
		tv_perf_note_damage(&info->damage, "", 0, "the directory lacks data.%d", nr_parts);
	return ret;
}

static int scan_path(struct tv_scanner *scanner, const char *path)
{
	const bool is_stdin = !strcmp(path, "-");
	struct stat st;
	const bool is_dir = !is_stdin && !stat(path, &st) && S_ISDIR(st.st_mode);
	char copy[PATH_MAX];

	if (is_dir ? scan_file_in(scanner, path, "data", false) : scan_file(scanner, path, NULL))
		return -1;
	if (!scanner->scan->info.is_directory)
		return 0;
	if (is_stdin)
		return tv_fail(
			scanner->err,
			"standard input is one file of a --threads recording; name its directory");
	snprintf(copy, sizeof(copy), "%s", path);
	return scan_parts(scanner, is_dir ? path : dirname(copy));
}

struct tv_scanner *tv_scanner_new(struct tv_scan *scan, const char *name,
				  const struct tv_scan_options *options, struct tv_error *err)
{
	struct tv_scanner *scanner = calloc(1, sizeof(*scanner));

	*scan = (struct tv_scan){};
	if (!scanner) {
		tv_error_set(err, "%s: %m", name);
		return NULL;
	}
	scanner->scan = scan;
	scanner->name = name;
	scanner->options = *options;
	scanner->err = err;
	scanner->times.first = ~0ULL;
	scanner->aux_pmu = "";
	return scanner;
}

/* Whoever pushes bytes says what they are, but a file with no header could be anything. */
static int check_result(const struct tv_scanner *scanner)
{
	const struct tv_scan *scan = scanner->scan;

	if (scanner->out_of_memory)
		return tv_fail_as(scanner->err, ENOMEM, "%s: out of memory", scanner->name);
	if (scan->is_perf || scanner->is_pushed || scan->trace.has_sync)
		return 0;
	return tv_fail(
		scanner->err,
		"%s is no trace: it has no perf.data header, and no %s sync point (%s) in %llu bytes",
		scanner->name, scan->aux_format->name, scan->decoder->sync_name, scan->trace.bytes);
}

int tv_scanner_finish(struct tv_scanner *scanner, int ret)
{
	struct tv_scan *scan = scanner->scan;

	tv_scanner_end_traces(scanner);
	tv_scanner_sum_up(scanner);
	tv_scanner_check_ending(scanner);
	tv_scanner_find_causes(scanner);
	tv_scanner_make_notes(scanner);
	tv_scanner_advise(scanner);
	tv_perf_events_free(&scan->info.events);
	ret = ret ?: check_result(scanner);
	if (ret)
		tv_scan_free(scan);
	free(scanner);
	return ret;
}

int tv_scan_path(struct tv_scan *scan, const char *path, const struct tv_scan_options *options,
		 struct tv_error *err)
{
	struct tv_scanner *scanner =
		tv_scanner_new(scan, strcmp(path, "-") ? path : "standard input", options, err);

	return scanner ? tv_scanner_finish(scanner, scan_path(scanner, path)) : -1;
}

int tv_scan_memory(struct tv_scan *scan, const u8 *bytes, size_t size,
		   const struct tv_scan_options *options, struct tv_error *err)
{
	struct tv_scanner *scanner = tv_scanner_new(scan, "the input", options, err);
	struct tv_input in;

	if (!scanner)
		return -1;
	tv_input_borrow(&in, scanner->name, bytes, size);
	scanner->in = &in;
	return tv_scanner_finish(scanner, scan_input(scanner, NULL));
}

const char *tv_scan_container(const struct tv_scan *scan)
{
	if (!scan->is_perf)
		return "raw";
	if (scan->info.is_directory)
		return "directory";
	return scan->info.is_pipe ? "pipe" : "file";
}

void tv_scan_free(struct tv_scan *scan)
{
	while (scan->nr_rows)
		free(scan->rows[--scan->nr_rows]);
	free(scan->rows);
	free(scan->findings);
	free(scan->next_command);
	free(scan->info.command);
	*scan = (struct tv_scan){};
}
