// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/requests.h"
#include "lib/base/clock.h"
#include "lib/base/escape.h"
#include "lib/counters/ticket.h"

/*
 * The rate limit. After an answer the daemon rests for nine times the CPU time that it took, so
 * requests get a tenth of a core. The upper bound is for a reading that had to load BPF programs.
 */
#define REST_FACTOR 9
#define MIN_REST_NS (TV_NS_PER_S / 200)
#define MAX_REST_NS TV_NS_PER_S

static s64 cpu_time_ns(void)
{
	struct timespec used;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
	return used.tv_sec * TV_NS_PER_S + used.tv_nsec;
}

static void close_if_open(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

static int start_inotify(struct requests *requests, struct tv_error *err)
{
	requests->inotify = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
	return requests->inotify < 0 ? tv_fail(err, "inotify: %m") : 0;
}

/* Only the first open is heard of, so the others cost the daemon nothing. */
static int watch_ticket(int inotify, int ticket)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", ticket);
	return inotify_add_watch(inotify, path, IN_OPEN | IN_ONESHOT) < 0 ? -1 : 0;
}

/* It is private until it is locked, or a reader could lock it first. */
static int issue_ticket(struct requests *requests, const struct directory *dir,
			struct tv_error *err)
{
	const struct flock lock = { .l_type = F_WRLCK };
	int fd;

	if (requests->inotify < 0 && start_inotify(requests, err))
		return -1;
	fd = directory_draft(dir, TV_TICKET_NAME, 0600);
	if (fd >= 0 && !fcntl(fd, F_OFD_SETLK, &lock) && !watch_ticket(requests->inotify, fd) &&
	    !fchmod(fd, 0644) && !directory_install(dir, TV_TICKET_NAME)) {
		requests->offered = fd;
		return 0;
	}
	tv_error_set(err, "%s/" TV_TICKET_NAME ": %m", dir->path);
	directory_discard(dir, TV_TICKET_NAME);
	close_if_open(&fd);
	return -1;
}

void requests_offer(struct requests *requests, const struct directory *dir)
{
	struct tv_error err;

	if (directory_holds(requests->offered))
		return;
	close_if_open(&requests->offered);
	if (issue_ticket(requests, dir, &err) && !requests->has_complained)
		warnx("cannot offer fresh readings: %s", tv_escaped(err.text));
	requests->has_complained = requests->offered < 0;
}

/* The end of a watch is an event too. None has a name, as the watches are on files. */
static bool ticket_was_opened(int inotify)
{
	struct inotify_event event;
	bool opened = false;

	while (read(inotify, &event, sizeof(event)) > 0)
		opened |= event.mask & IN_OPEN;
	return opened;
}

/* Those who ask during the rest get the same ticket, and so share the next reading. */
int requests_fd(const struct requests *requests, s64 *wake_ms)
{
	const s64 rest_end_ms = howmany(requests->rest_end_ns, 1000000);

	if (tv_clock_ms() >= rest_end_ms)
		return requests->inotify;
	*wake_ms = MIN(*wake_ms, rest_end_ms);
	return -1;
}

bool requests_take(struct requests *requests, const struct directory *dir)
{
	if (!ticket_was_opened(requests->inotify) || requests->offered < 0)
		return false;
	requests->taken_cpu_ns = cpu_time_ns();
	requests->taken = requests->offered;
	requests->offered = -1;
	requests_offer(requests, dir);
	if (requests->offered < 0)
		unlinkat(dir->fd, TV_TICKET_NAME, 0);
	/* A ticket that latecomers can still find must never say yes. */
	if (directory_holds(requests->taken))
		close_if_open(&requests->taken);
	return true;
}

/* A size, unlike a byte, takes no room on the disk. */
void requests_answer(struct requests *requests, bool published)
{
	const s64 rest_ns = REST_FACTOR * (cpu_time_ns() - requests->taken_cpu_ns);

	if (published && requests->taken >= 0 && ftruncate(requests->taken, 1))
		warn("cannot answer a request for a fresh reading");
	close_if_open(&requests->taken);
	requests->rest_end_ns = tv_clock_ns() + MIN(MAX(rest_ns, MIN_REST_NS), MAX_REST_NS);
}

void requests_close(struct requests *requests)
{
	close_if_open(&requests->offered);
	close_if_open(&requests->inotify);
}
