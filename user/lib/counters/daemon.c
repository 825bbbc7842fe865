// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <time.h>
#include <unistd.h>

#include "lib/counters/daemon.h"
#include "lib/counters/snapshot.h"

#define RETRY_US 50000

/* The state is the file to read. */
static enum tv_snapshot_file files[] = { TV_FILE_ERRORS, TV_FILE_PROGRAMS };

static void *daemon_open(unsigned int flags, struct tv_error *err)
{
	if (!access(TV_DAEMON_DIR "/errors", R_OK))
		return &files[!!(flags & TV_FEED_PROGRAMS)];
	if (errno == ENOENT)
		tv_error_set(err, "tracevetd has no snapshot in " TV_DAEMON_DIR);
	else
		tv_error_set(err, TV_DAEMON_DIR "/errors: %m");
	return NULL;
}

static int daemon_read(void *state, struct tv_counters *set, struct tv_error *err)
{
	const enum tv_snapshot_file *file = state;
	s64 age;

	/* The files are replaced one by one, so at a switch of source they disagree for a moment. */
	if (tv_snapshot_load(set, TV_DAEMON_DIR, *file, err)) {
		usleep(RETRY_US);
		tv_counters_free(set);
		if (tv_snapshot_load(set, TV_DAEMON_DIR, *file, err))
			return -1;
	}
	age = (s64)((u64)time(NULL) - set->time);
	if (age > (s64)set->max_age || age < -(s64)(u32)set->max_age)
		return tv_fail(err,
			       "the snapshot in " TV_DAEMON_DIR
			       " is stale, %lld s old: is tracevetd running?",
			       age);
	return tv_counters_check_watched(set, err) ?: tv_counters_fill_zeros(set, err);
}

static void daemon_close(void *state)
{
	(void)state;
}

const struct tv_producer tv_daemon_producer = {
	.open = daemon_open,
	.read = daemon_read,
	.close = daemon_close,
};
