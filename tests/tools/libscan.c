// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Usage: libscan path|memory|PIECE_BYTES THREADS FILE [TIMES]
 *
 * Scans through <libtracevet.h>, or pushes in pieces of that size, and prints what it finds in the
 * words of `tracevet scan --json`.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include <libtracevet.h>

static struct tracevet_scan_options options = { .size = sizeof(options), .max_findings = 10000 };
static struct tracevet_error error;

static struct tracevet_scan *push_all(const char *bytes, size_t size, size_t piece)
{
	struct tracevet_push *push = tracevet_push_begin("pt", &options, &error);

	for (size_t at = 0; push && at < size; at += piece)
		tracevet_push_bytes(push, 0, bytes + at, MIN(piece, size - at), 0, NULL);
	return push ? tracevet_push_end(push, &error) : NULL;
}

static struct tracevet_scan *scan_mapped(const char *how, const char *path)
{
	static const char *bytes;
	static size_t size;

	if (!bytes) {
		const int fd = open(path, O_RDONLY);

		size = lseek(fd, 0, SEEK_END);
		bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
	}
	if (bytes == MAP_FAILED)
		err(2, "%s", path);
	return atol(how) ? push_all(bytes, size, atol(how)) :
			   tracevet_scan_memory(bytes, size, &options, &error);
}

static void print(const struct tracevet_scan *scan)
{
	const struct tracevet_summary *summary = tracevet_scan_summary(scan);
	const struct tracevet_finding *finding;
	const struct tracevet_packets *packets;
	const struct tracevet_cause *cause;
	const char *note;

	printf("%s %s %lu %lu\n", tracevet_scan_verdict(scan), summary->container, summary->bytes,
	       summary->samples);
	for (size_t i = 0; (cause = tracevet_scan_cause(scan, i)); i++)
		printf("%s %lu %s\n", cause->name, cause->count, cause->advice);
	for (size_t i = 0; (packets = tracevet_scan_packets(scan, i)); i++)
		printf("%s %lu\n", packets->type, packets->count);
	for (size_t i = 0; (finding = tracevet_scan_finding(scan, i)); i++)
		printf("%s %u %lu\n", finding->name, finding->buffer, finding->offset);
	for (size_t i = 0; (note = tracevet_scan_unchecked(scan, i)); i++)
		puts(note);
	for (size_t i = 0; (note = tracevet_scan_warning(scan, i)); i++)
		puts(note);
}

int main(int argc, char **argv)
{
	struct tracevet_scan *scan = NULL;

	if (argc < 4)
		errx(2, "too few arguments");
	options.threads = atoi(argv[2]);
	for (long times = argc > 4 ? atol(argv[4]) : 1; times > 0; times--) {
		tracevet_scan_free(scan);
		scan = strcmp(argv[1], "path") ? scan_mapped(argv[1], argv[3]) :
						 tracevet_scan_path(argv[3], &options, &error);
	}
	if (!scan) {
		puts(error.message);
		return 2;
	}
	print(scan);
	return tracevet_scan_judge(scan, NULL, NULL) != TRACEVET_OK;
}
