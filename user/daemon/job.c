// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "daemon/job.h"
#include "lib/base/message.h"
#include "lib/counters/relay.h"
#include "lib/counters/snapshot.h"

#define SCOPE_TIMEOUT_MS 60000

struct job {
	int socket;
	struct tv_feed feed;
	int recorders[2]; /* a pipe */
	struct tv_recorder last; /* that went into it since the client last emptied it */
	u64 nr_untold; /* recorders that found it full */
};

/* The socket does not block, so a client that takes no replies only loses them. */
static void reply(int socket, const char *text, int fd)
{
	struct tv_error message = { .text = "" };

	snprintf(message.text, sizeof(message.text), "%s", text);
	tv_message_send(socket, &message, sizeof(message), fd);
}

void job_refuse(int socket, const struct tv_error *why)
{
	reply(socket, why->text, -1);
}

/* recv() has no room for descriptors, so the kernel drops any that the client sends. */
static int take_scope(int socket, const struct job_terms *terms, struct tv_scope *scope,
		      struct tv_error *err)
{
	poll(&(struct pollfd){ .fd = socket, .events = POLLIN }, 1, SCOPE_TIMEOUT_MS);
	if (recv(socket, scope, sizeof(*scope), MSG_TRUNC) != sizeof(*scope) ||
	    !memchr(scope->cgroup, 0, sizeof(scope->cgroup)) ||
	    (*scope->cgroup && *scope->cgroup != '/'))
		return tv_fail(err, "tracevetd did not understand the request");
	if (*scope->cgroup && !terms->may_name_cgroup)
		return tv_fail(err,
			       "tracevetd watches no cgroup for a user, since /proc has hidepid");
	scope->peer = socket;
	return 0;
}

static int open_job(struct job *job, const struct job_terms *terms, struct tv_error *err)
{
	const unsigned int flags = TV_FEED_JOB | TV_FEED_PROGRAMS | TV_FEED_MAY_FORK;
	struct tv_scope scope;

	if (take_scope(job->socket, terms, &scope, err))
		return -1;
	if (pipe2(job->recorders, O_NONBLOCK))
		return tv_fail(err, "tracevetd: %m");
	if (tv_feed_open_scope(&job->feed, flags | terms->producers, &scope, err))
		return tv_fail(err, "tracevetd cannot count the job (%s)", err->text);
	return 0;
}

/* BPF tells of a recorder once for each of its events. */
static void pass_on(void *context, const struct tv_recorder *recorder)
{
	struct job *job = context;

	if (!memcmp(recorder, &job->last, sizeof(*recorder)))
		return;
	job->last = *recorder;
	job->nr_untold += write(job->recorders[1], recorder, sizeof(*recorder)) < 0;
}

static int save_reading(struct job *job, FILE *out, struct tv_error *err)
{
	struct tv_counters set = { 0 };
	const int ret = tv_feed_read(&job->feed, &set, err);

	set.sources[TV_SOURCE_LOST_RECORDS].missed += job->nr_untold;
	if (!ret)
		tv_snapshot_save(out, &set, TV_VIEW_PROGRAM);
	tv_counters_free(&set);
	return ret ?: fflush(out) ? tv_fail(err, "tracevetd: %m") : 0;
}

static void send_reading(struct job *job)
{
	const int fd = memfd_create("reading", 0);
	FILE *out = fd < 0 ? NULL : fdopen(fd, "w");
	struct tv_error err;

	if (out ? save_reading(job, out, &err) : tv_fail(&err, "tracevetd: %m"))
		job_refuse(job->socket, &err);
	else
		reply(job->socket, "", fd);
	if (out)
		fclose(out);
	else if (fd >= 0)
		close(fd);
}

/* Returns whether the client is still there, and makes sense. */
static bool serve_next(struct job *job)
{
	struct pollfd inputs[] = {
		{ .fd = job->socket, .events = POLLIN },
		{ .fd = tv_feed_fd(&job->feed), .events = POLLIN },
	};
	char request = 0;

	poll(inputs, ARRAY_SIZE(inputs), -1);
	tv_feed_step(&job->feed, pass_on, job);
	if (!inputs[0].revents)
		return true;
	recv(job->socket, &request, sizeof(request), 0);
	if (request == TV_RELAY_READ)
		send_reading(job);
	else if (request == TV_RELAY_FLUSH)
		reply(job->socket, "", -1);
	else
		return false;
	job->last = (struct tv_recorder){ 0 };
	return true;
}

void job_serve(int socket, const struct job_terms *terms)
{
	struct job job = { .socket = socket };
	struct tv_error err;

	if (open_job(&job, terms, &err)) {
		job_refuse(socket, &err);
		return;
	}
	reply(socket, "", job.recorders[0]);
	while (serve_next(&job))
		;
	tv_feed_close(&job.feed);
}
