// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <limits.h>
#include <sys/inotify.h>
#include <sys/param.h>
#include <unistd.h>

#include <tracevet/record.h>

#include "daemon/schedule.h"
#include "lib/base/clock.h"

/* Publishing costs more than reading. Readers put up with two heartbeats that fail to come. */
#define INTERVALS_TO_HEARTBEAT 4
#define MIN_HEARTBEAT_MS 5000
#define MAX_HEARTBEAT_MS 60000
#define HEARTBEATS_TO_STALE 3

/* The module's directory appears before the module is ready, so one reading would not do. */
#define HURRY_INTERVAL_MS 500
#define HURRY_MS 5000

static unsigned int heartbeat_ms(unsigned int interval_ms)
{
	return MIN(MAX(INTERVALS_TO_HEARTBEAT * interval_ms, MIN_HEARTBEAT_MS), MAX_HEARTBEAT_MS);
}

unsigned int schedule_max_age(unsigned int interval_ms)
{
	return HEARTBEATS_TO_STALE * heartbeat_ms(interval_ms) / 1000;
}

/* Without this watch the module is still followed, at each reading. */
void schedule_open(struct schedule *schedule, unsigned int interval_ms)
{
	*schedule = (struct schedule){ .interval_ms = interval_ms,
				       .module_fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK) };
	if (inotify_add_watch(schedule->module_fd, "/sys/kernel/debug", IN_CREATE | IN_DELETE) < 0)
		schedule_close(schedule);
}

void schedule_close(struct schedule *schedule)
{
	if (schedule->module_fd >= 0)
		close(schedule->module_fd);
	schedule->module_fd = -1;
}

static bool module_has_moved(int inotify)
{
	char events[sizeof(struct inotify_event) + NAME_MAX + 1] __attribute__((aligned(8)));
	const ssize_t size = read(inotify, events, sizeof(events));
	const struct inotify_event *event;

	for (ssize_t at = 0; at < size; at += sizeof(*event) + event->len) {
		event = (const void *)(events + at);
		if (event->len && !strcmp(event->name, basename(TV_DEBUGFS_DIR)))
			return true;
	}
	return false;
}

void schedule_follow_module(struct schedule *schedule)
{
	const s64 now = tv_clock_ms();

	if (!module_has_moved(schedule->module_fd))
		return;
	schedule->hurry_end_ms = now + HURRY_MS;
	schedule->reading_due_ms = MIN(schedule->reading_due_ms, now + HURRY_INTERVAL_MS);
}

void schedule_next(struct schedule *schedule, s64 began_ms, bool published)
{
	const unsigned int longest_ms =
		began_ms < schedule->hurry_end_ms ? HURRY_INTERVAL_MS : UINT_MAX;

	schedule->reading_due_ms = tv_clock_ms() + MIN(schedule->interval_ms, longest_ms);
	if (published)
		schedule->heartbeat_due_ms = began_ms + heartbeat_ms(schedule->interval_ms);
}
