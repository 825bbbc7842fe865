// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "lib/base/message.h"
#include "lib/counters/relay.h"
#include "lib/counters/snapshot.h"

/* Loading BPF programs under emulation takes seconds, and many jobs may start at once. */
#define TIMEOUT_S 120

struct relay {
	int socket;
	int recorders;
	struct tv_error failure; /* once there is one, replies are out of step */
};

/* A refusal may have come before the request, which then cannot be sent. */
static int ask(struct relay *relay, const void *request, size_t size, int *fd)
{
	struct tv_error *reply = &relay->failure;
	ssize_t got;

	*fd = -1;
	if (*reply->text)
		return -1;
	tv_message_send(relay->socket, request, size, -1);
	got = tv_message_receive(relay->socket, reply, sizeof(*reply), fd);
	if (got < 0 && errno == ECONNRESET)
		got = tv_message_receive(relay->socket, reply, sizeof(*reply), fd);
	if (got < 0 && errno == EAGAIN)
		return tv_fail(reply, "tracevetd gave no answer in %d s: is it stopped?",
			       TIMEOUT_S);
	if (got != sizeof(*reply))
		return tv_fail(reply, "tracevetd has stopped counting the job");
	return *reply->text ? -1 : 0;
}

static int connect_to_daemon(struct relay *relay)
{
	static const struct sockaddr_un address = { AF_UNIX, TV_DAEMON_DIR "/" TV_RELAY_SOCKET };
	const struct timeval timeout = { .tv_sec = TIMEOUT_S };

	relay->socket = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	if (relay->socket >= 0 &&
	    !setsockopt(relay->socket, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout)) &&
	    !setsockopt(relay->socket, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout)) &&
	    !connect(relay->socket, (const struct sockaddr *)&address, sizeof(address)))
		return 0;
	if (errno == ENOENT || errno == ECONNREFUSED)
		return tv_fail(&relay->failure, "no tracevetd takes jobs in " TV_DAEMON_DIR);
	return tv_fail(&relay->failure, "%s: %m", address.sun_path);
}

static void relay_close(void *state)
{
	struct relay *relay = state;

	if (relay->recorders >= 0)
		close(relay->recorders);
	if (relay->socket >= 0)
		close(relay->socket);
	free(relay);
}

static void *relay_open(unsigned int flags __attribute__((unused)), const struct tv_scope *scope,
			struct tv_error *err)
{
	struct relay *relay = calloc(1, sizeof(*relay));

	if (!relay) {
		tv_error_set(err, "tracevetd: %m");
		return NULL;
	}
	relay->recorders = -1;
	if (!connect_to_daemon(relay) && !ask(relay, scope, sizeof(*scope), &relay->recorders))
		return relay;
	*err = relay->failure;
	relay_close(relay);
	return NULL;
}

static int relay_read(void *state, unsigned int flags __attribute__((unused)),
		      struct tv_counters *set, struct tv_error *err)
{
	const char request = TV_RELAY_READ;
	struct relay *relay = state;
	int fd, ret;

	if (ask(relay, &request, sizeof(request), &fd)) {
		*err = relay->failure;
		return -1;
	}
	ret = tv_snapshot_read_job(set, fd, "tracevetd's reading", err);
	close(fd);
	return ret;
}

static int relay_recorders_fd(void *state)
{
	const struct relay *relay = state;

	return relay->recorders;
}

/* A failure comes out at the reading. Until then, a pipe that has ended must wake nobody. */
static void relay_take_recorders(void *state, tv_recorder_call *call, void *context)
{
	const char request = TV_RELAY_FLUSH;
	struct relay *relay = state;
	struct tv_recorder recorder;
	int none;

	if (relay->recorders < 0)
		return;
	ask(relay, &request, sizeof(request), &none);
	while (read(relay->recorders, &recorder, sizeof(recorder)) == sizeof(recorder))
		call(context, &recorder);
	if (*relay->failure.text) {
		close(relay->recorders);
		relay->recorders = -1;
	}
}

const struct tv_producer tv_relay_producer = {
	.open = relay_open,
	.read = relay_read,
	.close = relay_close,
	.recorders_fd = relay_recorders_fd,
	.take_recorders = relay_take_recorders,
};
