// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/job/recorders.h"

#define BATCH 64
#define GRACE_MS 500 /* for recorders that are on their way out as the job ends */

static int wake_on(const struct tv_recorders *recorders, int fd, struct tv_job_recorder *recorder)
{
	struct epoll_event event = { .events = EPOLLIN, .data.ptr = recorder };

	return epoll_ctl(recorders->events, EPOLL_CTL_ADD, fd, &event);
}

int tv_recorders_open(struct tv_recorders *recorders, const struct tv_feed *feed,
		      struct timespec began, struct tv_error *err)
{
	*recorders = (struct tv_recorders){ .events = epoll_create1(EPOLL_CLOEXEC) };
	if (recorders->events >= 0 && !wake_on(recorders, tv_feed_fd(feed), NULL)) {
		recorders->feed = feed;
		recorders->began = began;
		return 0;
	}
	tv_error_set(err, "cannot listen for recorders: %m");
	if (recorders->events >= 0)
		close(recorders->events);
	return -1;
}

static void mark_ended(const struct tv_recorders *recorders, struct tv_job_recorder *recorder)
{
	if (recorder->pidfd < 0)
		return;
	epoll_ctl(recorders->events, EPOLL_CTL_DEL, recorder->pidfd, NULL);
	close(recorder->pidfd);
	recorder->pidfd = -1;
}

static struct tv_job_recorder *add(struct tv_recorders *recorders, const struct tv_recorder *seen)
{
	struct tv_job_recorder *recorder = calloc(1, sizeof(*recorder));

	if (!recorder)
		return NULL;
	recorder->next = recorders->living;
	recorders->living = recorder;
	recorders->count++;
	recorder->seen = *seen;
	recorder->pidfd = (int)syscall(SYS_pidfd_open, seen->pid, 0);
	if (recorder->pidfd >= 0 && !wake_on(recorders, recorder->pidfd, recorder)) {
		tv_outputs_find(&recorder->outputs, seen->pid, &recorders->began,
				&recorder->unsure);
	} else if (!seen->pid) {
		tv_error_set(&recorder->unsure, "it is outside this pid namespace");
	} else {
		tv_error_set(&recorder->unsure, "%s",
			     errno == ESRCH ? TV_TOO_SOON : strerror(errno));
		mark_ended(recorders, recorder);
	}
	return recorder;
}

/* A script may execute perf after some other recorder, so a new name is a new recorder. */
static void on_recorder(void *context, const struct tv_recorder *seen)
{
	struct tv_recorders *recorders = context;
	struct tv_job_recorder *recorder = recorders->living;

	while (recorder && (recorder->seen.pid != seen->pid ||
			    strncmp(recorder->seen.program, seen->program, TV_PROGRAM_SIZE) != 0))
		recorder = recorder->next;
	recorder = recorder ?: add(recorders, seen);
	if (recorder)
		recorder->seen.traces |= seen->traces;
	else
		recorders->is_out_of_memory = true;
}

static void retire_ended(struct tv_recorders *recorders)
{
	struct tv_job_recorder **link = &recorders->living, *recorder;

	while ((recorder = *link)) {
		if (recorder->pidfd >= 0) {
			link = &recorder->next;
			continue;
		}
		*link = recorder->next;
		recorder->next = NULL;
		*(recorders->ended ? recorders->ended_tail : &recorders->ended) = recorder;
		recorders->ended_tail = &recorder->next;
	}
}

/* Ends are noted first, so that all the word of a recorder is in before it is retired. */
void tv_recorders_step(struct tv_recorders *recorders)
{
	struct epoll_event ready[BATCH];

	for (int n = epoll_wait(recorders->events, ready, BATCH, 0); n-- > 0;) {
		if (ready[n].data.ptr)
			mark_ended(recorders, ready[n].data.ptr);
	}
	tv_feed_step(recorders->feed, on_recorder, recorders);
	retire_ended(recorders);
}

static bool outlasts(const struct tv_job_recorder *recorder, s64 deadline_ms)
{
	struct pollfd end = { .fd = recorder->pidfd, .events = POLLIN };
	const s64 left = deadline_ms - tv_clock_ms();

	return tv_is_recording(recorder->seen.pid) && poll(&end, 1, left > 0 ? (int)left : 0) != 1;
}

void tv_recorders_end(struct tv_recorders *recorders)
{
	const s64 deadline_ms = tv_clock_ms() + GRACE_MS;

	if (!recorders->feed)
		return;
	tv_recorders_step(recorders);
	for (struct tv_job_recorder *each = recorders->living; each; each = each->next) {
		each->is_running = outlasts(each, deadline_ms);
		mark_ended(recorders, each);
	}
	retire_ended(recorders);
	close(recorders->events);
	recorders->feed = NULL;
}

struct tv_job_recorder *tv_recorders_next(struct tv_recorders *recorders)
{
	struct tv_job_recorder *recorder = recorders->ended;

	if (recorder)
		recorders->ended = recorder->next;
	return recorder;
}

void tv_recorder_free(struct tv_job_recorder *recorder)
{
	tv_outputs_close(&recorder->outputs);
	free(recorder);
}

void tv_recorders_close(struct tv_recorders *recorders)
{
	for (struct tv_job_recorder *each = recorders->living; each; each = each->next)
		mark_ended(recorders, each);
	retire_ended(recorders);
	for (struct tv_job_recorder *each; (each = tv_recorders_next(recorders));)
		tv_recorder_free(each);
	if (recorders->feed)
		close(recorders->events);
	recorders->feed = NULL;
}
