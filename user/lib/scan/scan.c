// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Tells what kind of recording an input is, and reads it through. */
#include <dirent.h>
#include <libgen.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "lib/scan/scanner.h"
#include "lib/scan/sniff.h"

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
		.isa = tv_pt_best_isa(),
		.nr_threads = default_threads(),
		.max_findings = DEFAULT_FINDINGS,
	};
}

void tv_scanner_progress(struct tv_scanner *scanner, u64 offset)
{
	const struct tv_scan_options *options = scanner->options;
	struct tv_input *in = scanner->in;

	scanner->next_progress = offset + PROGRESS_STEP;
	tv_input_release(in, offset);
	if (options->progress)
		options->progress(options->context, scanner->base + offset,
				  in->whole && !scanner->base ? in->end : 0);
}

static int scan_records(struct tv_scanner *scanner, struct tv_perf_reader *reader)
{
	struct tv_perf_record record;
	int ret;

	while ((ret = tv_perf_next(reader, &record, scanner->err)) > 0) {
		if (record.type == PERF_RECORD_SAMPLE) {
			tv_scanner_tally_samples(scanner, reader, &record.bytes);
		} else if (record.type == TV_RECORD_AUXTRACE) {
			ret = tv_scanner_add_trace(scanner, &record);
			if (ret)
				break;
		} else if (record.type == TV_RECORD_AUXTRACE_INFO) {
			tv_scanner_describe_trace(scanner, &record.bytes);
		} else {
			tv_scanner_tally(scanner, &record);
		}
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
	scanner->base = scan->size += scanner->in->end;
	return ret;
}

static int scan_file(struct tv_scanner *scanner, const char *path, const char *part)
{
	struct tv_input in;
	int ret;

	if (tv_input_open(&in, path, scanner->err))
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

static void begin(struct tv_scanner *scanner, struct tv_scan *scan,
		  const struct tv_scan_options *options, struct tv_error *err)
{
	*scan = (struct tv_scan){};
	*scanner = (struct tv_scanner){
		.scan = scan, .options = options, .err = err, .times.first = ~0ULL, .aux_pmu = ""
	};
}

static int finish(struct tv_scanner *scanner, const char *name, int ret)
{
	struct tv_scan *scan = scanner->scan;

	tv_scanner_end_traces(scanner);
	tv_scanner_sum_up(scanner);
	tv_scanner_check_ending(scanner);
	tv_scanner_judge(scanner);
	tv_scanner_make_notes(scanner);
	tv_scanner_advise(scanner);
	tv_perf_events_free(&scan->info.events);
	if (!ret && scanner->out_of_memory)
		ret = tv_fail(scanner->err, "%s: out of memory", name);
	if (!ret && !scan->is_perf && !scan->pt.packets[TV_PT(PSB)])
		ret = tv_fail(
			scanner->err,
			"%s is no trace: it has no perf.data header, and no Intel PT sync point (PSB) in %llu bytes",
			name, scan->pt.bytes);
	if (ret)
		tv_scan_free(scan);
	return ret;
}

int tv_scan_path(struct tv_scan *scan, const char *path, const struct tv_scan_options *options,
		 struct tv_error *err)
{
	struct tv_scanner scanner;

	begin(&scanner, scan, options, err);
	return finish(&scanner, strcmp(path, "-") ? path : "standard input",
		      scan_path(&scanner, path));
}

int tv_scan_memory(struct tv_scan *scan, const u8 *bytes, size_t size,
		   const struct tv_scan_options *options, struct tv_error *err)
{
	struct tv_scanner scanner;
	struct tv_input in;

	begin(&scanner, scan, options, err);
	tv_input_borrow(&in, "the input", bytes, size);
	scanner.in = &in;
	return finish(&scanner, in.name, scan_input(&scanner, NULL));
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
