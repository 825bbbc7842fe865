/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the tests of <libtracevet.h> share. */
#ifndef TESTS_UNIT_LIBRARY_H
#define TESTS_UNIT_LIBRARY_H

#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include <libtracevet.h>

#include "check.h"

struct scratch {
	int fd;
	char path[32];
};

static inline struct scratch scratch_file(const void *bytes, size_t size)
{
	struct scratch file = { .fd = memfd_create("scratch", MFD_CLOEXEC) };

	check(file.fd >= 0 && write(file.fd, bytes, size) == (ssize_t)size);
	snprintf(file.path, sizeof(file.path), "/proc/self/fd/%d", file.fd);
	return file;
}

/* All that a scan found, as text for free(). It frees @scan. */
static inline char *describe(struct tracevet_scan *scan)
{
	const struct tracevet_finding *finding;
	const struct tracevet_packets *packets;
	const struct tracevet_cause *cause;
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	fputs(scan ? tracevet_scan_verdict(scan) : "refused", out);
	for (size_t i = 0; scan && (cause = tracevet_scan_cause(scan, i)); i++)
		fprintf(out, " %s=%lu", cause->name, cause->count);
	if (scan)
		fprintf(out, "; %lu bytes, %lu samples, %s;", tracevet_scan_summary(scan)->bytes,
			tracevet_scan_summary(scan)->samples,
			tracevet_scan_summary(scan)->damage ?: "whole");
	for (size_t i = 0; scan && (packets = tracevet_scan_packets(scan, i)); i++)
		fprintf(out, " %s=%lu", packets->type, packets->count);
	for (size_t i = 0; scan && (finding = tracevet_scan_finding(scan, i)); i++)
		fprintf(out, " %s@%u:%lu,%lx", finding->name, finding->buffer, finding->offset,
			finding->stamp);
	fclose(out);
	tracevet_scan_free(scan);
	return text;
}

/* Frees both. */
static inline void check_same(struct tracevet_scan *got, struct tracevet_scan *want)
{
	char *got_text = describe(got), *want_text = describe(want);

	check_str(got_text, want_text);
	free(got_text);
	free(want_text);
}

/* Pieces are of up to 2^@max_bits bytes, and are wiped once they have been pushed. */
static inline void push_in_pieces(struct tracevet_push *push, u32 buffer, const u8 *bytes,
				  size_t size, unsigned int max_bits, u64 *seed)
{
	while (size) {
		const size_t most = 1UL << random_below(seed, max_bits + 1);
		const size_t piece = 1 + random_below(seed, MIN(size, most));
		u8 *copy = malloc(piece);

		memcpy(copy, bytes, piece);
		check(!tracevet_push_bytes(push, buffer, copy, piece, 0, NULL));
		explicit_bzero(copy, piece);
		free(copy);
		bytes += piece;
		size -= piece;
	}
}

#endif
