/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The files that a running recorder may be writing its recording to. They are held open, so that
 * the job can move, replace or remove them before they are scanned.
 */
#ifndef TV_JOB_OUTPUT_H
#define TV_JOB_OUTPUT_H

#include <limits.h>
#include <sys/types.h>
#include <time.h>

#include "lib/base/error.h"

#define TV_MAX_OUTPUTS 8
#define TV_TOO_SOON "it ended too soon"

struct tv_output {
	int fd;
	int dir_fd; /* of the folder that it was found in, or -1 */
};

/* All zeros to begin with. */
struct tv_outputs {
	struct tv_output file[TV_MAX_OUTPUTS];
	size_t count;
};

/*
 * Adds what @pid has open for writing and could be a recording, even if it is still empty. Nothing
 * older than @since is taken on a guess. Fails if there may be one that it did not find.
 */
int tv_outputs_find(struct tv_outputs *outputs, pid_t pid, const struct timespec *since,
		    struct tv_error *err);
void tv_outputs_close(struct tv_outputs *outputs);

/* Whether @pid has a perf event, or may have one. */
bool tv_is_recording(pid_t pid);

bool tv_output_is_recording(int fd);

/* Where the file is now, or where it was last. */
void tv_output_path(int fd, char path[static PATH_MAX]);

#endif
