// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Tells what kind of recording an input is, and reads it through. */
#include <dirent.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include <tracevet/codes.h>

#include "lib/scan/scanner.h"

#define PROGRESS_STEP (2 << 20)

const char *tv_verdict_name(enum tv_verdict verdict)
{
	static const char names[][8] = { "clean", "lossy", "damaged" };

	return names[verdict];
}

const char *tv_scan_finding_name(const struct tv_scan_finding *finding)
{
	return finding->pt.status ? tv_code_name(TV_DOMAIN_IPT, finding->pt.status) : "overflow";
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

/* Any of these may have a PSB somewhere inside it, and is still no trace. */
static int refuse_container(struct tv_scanner *scanner)
{
	static const struct {
		unsigned int offset;
		const char *magic, *what;
	} containers[] = {
		{ 0, "\177ELF", "an ELF file, not a trace" },
		{ 0, "\x1f\x8b\x08", "compressed with gzip; pipe it through zcat" },
		{ 0, "\x28\xb5\x2f\xfd", "compressed with zstd; pipe it through zstdcat" },
		{ 0, "\3757zXZ", "compressed with xz; pipe it through xzcat" },
		{ 0, "PK\3\4", "a zip archive; unpack it first" },
		{ 257, "ustar", "a tar archive; unpack it first" },
	};
	const u8 *bytes;
	const size_t size = tv_input_view(scanner->in, 0, 512, &bytes);

	if (!size)
		return tv_fail(scanner->err, "%s is empty", scanner->in->name);
	for (size_t i = 0; i < ARRAY_SIZE(containers); i++) {
		const size_t offset = containers[i].offset, length = strlen(containers[i].magic);

		if (offset + length <= size && !memcmp(bytes + offset, containers[i].magic, length))
			return tv_fail(scanner->err, "%s is %s", scanner->in->name,
				       containers[i].what);
	}
	/* As after `perf record -o - ./job >file`, if something else wrote there first. */
	if (memmem(bytes, size < 512 ? size : 512, "PERFILE2", 8))
		return tv_fail(scanner->err, "%s has other bytes before its perf.data header",
			       scanner->in->name);
	return 0;
}

/* Scans the scanner's input, which is the data.N file @part unless that is NULL. */
static int scan_input(struct tv_scanner *scanner, const char *part)
{
	struct tv_scan *scan = scanner->scan;
	struct tv_perf_reader reader;
	int ret;

	scanner->next_progress = PROGRESS_STEP;
	scan->is_perf = part || tv_perf_has_magic(scanner->in);
	if (part)
		tv_perf_begin_part(&reader, scanner->in, &scan->info, part);
	else if (scan->is_perf)
		tv_perf_begin(&reader, scanner->in, &scan->info);
	if (scan->is_perf)
		ret = scan_records(scanner, &reader);
	else
		ret = refuse_container(scanner) ?: tv_scanner_raw_trace(scanner);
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
	const char *name = entry->d_name;

	return !strncmp(name, "data.", 5) && name[5] && !name[5 + strspn(name + 5, "0123456789")];
}

static void miss_part(struct tv_perf_damage *damage, int nr)
{
	if (!*damage->text)
		snprintf(damage->text, sizeof(damage->text), "the directory lacks data.%d", nr);
}

/* perf record --threads writes data.0, data.1 and so on beside "data". */
static int scan_parts(struct tv_scanner *scanner, const char *dir)
{
	struct tv_perf_damage *damage = &scanner->scan->info.damage;
	struct dirent **parts;
	const int nr_parts = scandir(dir, &parts, is_part, versionsort);
	int ret = 0;

	if (nr_parts < 0)
		return tv_fail(scanner->err, "%s: %m", dir);
	if (!nr_parts)
		miss_part(damage, 0);
	for (int i = 0; i < nr_parts; i++) {
		if (strtol(parts[i]->d_name + 5, NULL, 10) != i)
			miss_part(damage, i);
		ret = ret ?: scan_file_in(scanner, dir, parts[i]->d_name, true);
		free(parts[i]);
	}
	free(parts);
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
	*scan = (struct tv_scan){ .first = ~0ULL };
	*scanner = (struct tv_scanner){ .scan = scan, .options = options, .err = err };
}

static int finish(struct tv_scanner *scanner, const char *name, int ret)
{
	struct tv_scan *scan = scanner->scan;

	tv_scanner_end_traces(scanner);
	tv_scanner_sum_up(scanner);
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
	*scan = (struct tv_scan){};
}
