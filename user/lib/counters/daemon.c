// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <time.h>
#include <unistd.h>

#include "lib/counters/daemon.h"
#include "lib/counters/snapshot.h"
#include "lib/counters/ticket.h"

#define RETRY_US 50000

/* A reading takes milliseconds, but one that has to load BPF programs under emulation, seconds. */
#define FRESH_TIMEOUT_S 30

/* For a reader who can do with the files as they are. */
#define RECENT_TIMEOUT_S 1

static int check_present(struct tv_error *err)
{
	if (!access(TV_DAEMON_DIR "/errors", R_OK))
		return 0;
	if (errno == ENOENT)
		return tv_fail(err, "tracevetd has no snapshot in " TV_DAEMON_DIR);
	return tv_fail(err, TV_DAEMON_DIR "/errors: %m");
}

/* It has no state, but must return some. */
static void *daemon_open(unsigned int flags __attribute__((unused)),
			 const struct tv_scope *scope __attribute__((unused)), struct tv_error *err)
{
	return check_present(err) ? NULL : (void *)&tv_daemon_producer;
}

static void daemon_close(void *state __attribute__((unused)))
{
}

/* The files are replaced one by one, so at a switch of source they disagree for a moment. */
static int load(enum tv_view file, struct tv_counters *set, struct tv_error *err)
{
	if (!tv_snapshot_load(set, TV_DAEMON_DIR, file, err))
		return 0;
	usleep(RETRY_US);
	tv_counters_free(set);
	return tv_snapshot_load(set, TV_DAEMON_DIR, file, err);
}

static int check_age(const struct tv_counters *set, struct tv_error *err)
{
	const s64 age = (s64)((u64)time(NULL) - set->time);

	if (age > (s64)set->max_age || age < -(s64)(u32)set->max_age)
		return tv_fail(err,
			       "the snapshot in " TV_DAEMON_DIR
			       " is stale, %lld s old: is tracevetd running?",
			       age);
	return 0;
}

/* The daemon's timer is slow, so files that are not of this very second are worth a request. */
static int load_recent(enum tv_view file, struct tv_counters *set, struct tv_error *err)
{
	if (load(file, set, err))
		return -1;
	if (set->time == (u64)time(NULL) || tv_ticket_await(TV_DAEMON_DIR, RECENT_TIMEOUT_S, err))
		return check_age(set, err);
	tv_counters_free(set);
	return load(file, set, err);
}

/* A fresh reading is known to be so, whatever the wall clock says. */
static int load_fresh(enum tv_view file, struct tv_counters *set, struct tv_error *err)
{
	return tv_ticket_await(TV_DAEMON_DIR, FRESH_TIMEOUT_S, err) ?: load(file, set, err);
}

static int daemon_read(void *state __attribute__((unused)), unsigned int flags,
		       struct tv_counters *set, struct tv_error *err)
{
	const enum tv_view view = tv_feed_view(flags);

	if (flags & TV_FEED_FRESH ? load_fresh(view, set, err) : load_recent(view, set, err))
		return -1;
	return tv_counters_check_watched(set, err) ?: tv_counters_fill_zeros(set, err);
}

const struct tv_producer tv_daemon_producer = {
	.open = daemon_open,
	.read = daemon_read,
	.close = daemon_close,
};
