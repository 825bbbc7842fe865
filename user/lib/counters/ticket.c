// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/counters/ticket.h"

#define MIN_NAP_US 100
#define MAX_NAP_US 50000

/*
 * Only a signal could end a blocking wait for the lock, and signals belong to the caller. The naps
 * grow with the wait, and add at most an eighth to it.
 */
static int wait_for_unlock(int fd, const char *dir, unsigned int timeout_s, struct tv_error *err)
{
	const s64 start_ns = tv_clock_ns();

	for (;;) {
		const s64 waited_ns = tv_clock_ns() - start_ns;
		struct flock lock = { .l_type = F_RDLCK };

		if (fcntl(fd, F_OFD_GETLK, &lock))
			return tv_fail(err, "%s/" TV_TICKET_NAME ": %m", dir);
		if (lock.l_type == F_UNLCK)
			return 0;
		if (waited_ns >= timeout_s * TV_NS_PER_S)
			return tv_fail(err,
				       "tracevetd gave no fresh reading in %u s: is it stopped?",
				       timeout_s);
		usleep(MIN(MAX(waited_ns / 8 / 1000, MIN_NAP_US), MAX_NAP_US));
	}
}

static int check_answer(int fd, const char *dir, struct tv_error *err)
{
	struct stat st;

	if (fstat(fd, &st))
		return tv_fail(err, "%s/" TV_TICKET_NAME ": %m", dir);
	if (st.st_size)
		return 0;
	if (st.st_nlink)
		return tv_fail(err, "tracevetd is not running, so %s has no fresh reading", dir);
	return tv_fail(err, "tracevetd failed to put a fresh reading in %s: see its log", dir);
}

int tv_ticket_await(const char *dir, unsigned int timeout_s, struct tv_error *err)
{
	char path[PATH_MAX + sizeof(TV_TICKET_NAME)];
	int fd, ret;

	snprintf(path, sizeof(path), "%s/" TV_TICKET_NAME, dir);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0 && errno == ENOENT)
		return tv_fail(err, "no tracevetd offers fresh readings in %s: (re)start it", dir);
	if (fd < 0)
		return tv_fail(err, "%s: %m", path);
	ret = wait_for_unlock(fd, dir, timeout_s, err) ?: check_answer(fd, dir, err);
	close(fd);
	return ret;
}
