// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Any bytes get a verdict or a refusal, and the same counts from memory, a file and a pipe. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/scan/scan.h"

#define PIPE_ROOM 65536

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size);

static const struct tv_scan_options options = { .nr_threads = 1, .max_findings = 5 };

static void check_pipe(const struct tv_scan *want, const u8 *bytes, size_t size)
{
	struct tv_error err;
	struct tv_scan got;
	char path[32];
	int fds[2];

	if (pipe2(fds, O_NONBLOCK) || write(fds[1], bytes, size) != (ssize_t)size)
		abort();
	close(fds[1]);
	sprintf(path, "/dev/fd/%d", fds[0]);
	if (tv_scan_path(&got, path, &options, &err))
		abort();
	/* A pipe cannot go back to see that a header's sections are wrong. */
	if (!*want->info.damage.text && !*got.info.damage.text &&
	    (got.total.samples != want->total.samples ||
	     memcmp(got.trace.packets, want->trace.packets, sizeof(got.trace.packets)) != 0))
		abort();
	tv_scan_free(&got);
	close(fds[0]);
}

static void check_file(const struct tv_scan *want, const u8 *bytes, size_t size)
{
	const int fd = memfd_create("perf.data", 0);
	struct tv_error err;
	struct tv_scan got;
	char path[32];

	sprintf(path, "/dev/fd/%d", fd);
	if (write(fd, bytes, size) != (ssize_t)size || tv_scan_path(&got, path, &options, &err) ||
	    got.verdict != want->verdict ||
	    memcmp(&got.total, &want->total, sizeof(got.total)) != 0 ||
	    strcmp(got.info.damage.text, want->info.damage.text) != 0)
		abort();
	tv_scan_free(&got);
	close(fd);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	struct tv_error err;
	struct tv_scan scan;
	u16 cells[40];

	if (tv_scan_memory(&scan, bytes, size, &options, &err))
		return 0;
	for (size_t i = 0; i < scan.nr_rows; i++)
		tv_scan_strip(&scan, scan.rows[i], cells, ARRAY_SIZE(cells));
	if ((scan.verdict == TV_CLEAN) != (scan.loss == 0) ||
	    (scan.loss != TV_SHARE_UNKNOWN && !(scan.loss >= 0 && scan.loss <= 1)))
		abort();
	if (!scan.info.is_directory)
		check_file(&scan, bytes, size);
	if (size <= PIPE_ROOM && !scan.info.is_directory)
		check_pipe(&scan, bytes, size);
	tv_scan_free(&scan);
	return 0;
}
