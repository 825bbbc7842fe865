// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A request does no work but to send the text that was last posted. Memory is bounded by the
 * number of clients and the room that each has. When all places are taken, busy clients get no
 * keep-alive and the slowest one is dropped, so neither kind can keep a scrape out.
 */
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include <microhttpd.h>

#include "daemon/http.h"
#include "lib/base/clock.h"
#include "lib/base/plugin.h"

#define MAX_CLIENTS 256
#define CLIENT_MEMORY 8192 /* for a request's headers and the response's */
#define IDLE_SECONDS 75 /* so that a connection lasts from one scrape to the next */
#define GRACE_MS 100 /* in which a client keeps its place */

struct client {
	struct MHD_Connection *connection; /* NULL in a free place */
	s64 since_ms;
};

struct http {
	struct MHD_Daemon *mhd;
	const struct board *board;
	struct MHD_Response *metrics; /* or NULL */
	struct posting posting; /* from which they are */
	s64 max_age_ms;
	struct client clients[MAX_CLIENTS];
	unsigned int nr_clients;
	bool place_freed;
};

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned int status,
			      const char *text)
{
	struct MHD_Response *response =
		MHD_create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_PERSISTENT);
	enum MHD_Result result;

	if (!response)
		return MHD_NO;
	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, "text/plain");
	MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
	result = MHD_queue_response(connection, status, response);
	MHD_destroy_response(response);
	return result;
}

/* A client that is part of the way through the old text keeps it until it is done. */
static void renew_metrics(struct http *http)
{
	struct posting posting = http->posting;
	char *text = board_copy(http->board, &posting);
	struct MHD_Response *response =
		text ? MHD_create_response_from_buffer(posting.size, text, MHD_RESPMEM_MUST_FREE) :
		       NULL;

	if (!response) {
		free(text);
		return;
	}
	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
				"text/plain; version=0.0.4; charset=utf-8");
	if (http->metrics)
		MHD_destroy_response(http->metrics);
	http->metrics = response;
	http->posting = posting;
}

/* Called after the headers, for each part of a body, and at the end of the request. */
static enum MHD_Result on_request(void *state, struct MHD_Connection *connection, const char *url,
				  const char *method, const char *version __attribute__((unused)),
				  const char *body __attribute__((unused)),
				  size_t *body_size, /* NOLINT: the library's signature */
				  void **begun)
{
	struct http *http = state;
	struct client *client =
		MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
			->socket_context;
	const s64 now = tv_clock_ms();

	if (*body_size || !client)
		return MHD_NO;
	if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
		return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "Use GET.\n");
	if (strcmp(url, "/metrics") != 0)
		return refuse(connection, MHD_HTTP_NOT_FOUND, "The metrics are at /metrics.\n");
	/* An answer before the end of the request closes the connection, which frees a place. */
	if (!*begun && http->nr_clients < MAX_CLIENTS) {
		*begun = client;
		return MHD_YES;
	}
	client->since_ms = now;
	renew_metrics(http);
	if (!http->metrics || now - http->posting.time_ms > http->max_age_ms)
		return refuse(connection, MHD_HTTP_SERVICE_UNAVAILABLE,
			      "tracevetd has stopped reading the counters.\n");
	return MHD_queue_response(connection, MHD_HTTP_OK, http->metrics);
}

static void on_connection(void *state, struct MHD_Connection *connection, void **context,
			  enum MHD_ConnectionNotificationCode code)
{
	struct http *http = state;
	struct client *client = *context;

	if (code == MHD_CONNECTION_NOTIFY_CLOSED && client) {
		client->connection = NULL;
		http->place_freed |= http->nr_clients-- == MAX_CLIENTS;
	} else if (code == MHD_CONNECTION_NOTIFY_STARTED && http->nr_clients < MAX_CLIENTS) {
		for (client = http->clients; client->connection; client++)
			;
		*client = (struct client){ connection, tv_clock_ms() };
		*context = client;
		http->nr_clients++;
	}
}

static void evict_slowest(const struct http *http)
{
	const struct client *slowest = http->clients;

	for (const struct client *client = slowest; client < http->clients + MAX_CLIENTS;
	     client++) {
		if (client->since_ms < slowest->since_ms)
			slowest = client;
	}
	if (tv_clock_ms() - slowest->since_ms >= GRACE_MS)
		shutdown(MHD_get_connection_info(slowest->connection,
						 MHD_CONNECTION_INFO_CONNECTION_FD)
				 ->connect_fd,
			 SHUT_RDWR);
}

/* Returns how many milliseconds may pass before the next call, or -1 for any number. */
static int serve_clients(struct http *http)
{
	MHD_UNSIGNED_LONG_LONG timeout;

	http->place_freed = false;
	MHD_run(http->mhd);
	/* The library stops listening while it is full, and starts again only when it next runs. */
	if (http->place_freed)
		return 0;
	if (MHD_get_timeout(http->mhd, &timeout) != MHD_YES)
		return -1;
	if (http->nr_clients < MAX_CLIENTS)
		return (int)timeout;
	evict_slowest(http);
	return timeout < GRACE_MS ? (int)timeout : GRACE_MS;
}

static void serve_until_closed(struct http *http, int channel)
{
	struct pollfd fds[] = {
		{ channel, .events = POLLIN },
		{ MHD_get_daemon_info(http->mhd, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd,
		  .events = POLLIN },
	};

	while (!fds[0].revents)
		poll(fds, ARRAY_SIZE(fds), serve_clients(http));
}

static int serve(int listener, int channel, const struct board *board, unsigned int max_age,
		 struct tv_error *err)
{
	struct http http = { .board = board, .max_age_ms = max_age * 1000LL };
	char byte;

	if (read(channel, &byte, 1) != 1)
		return 0;
	/* clang-format off */
	http.mhd = MHD_start_daemon(MHD_USE_EPOLL | MHD_USE_TURBO, 0, NULL, NULL, on_request, &http,
				    MHD_OPTION_LISTEN_SOCKET, listener,
				    MHD_OPTION_CONNECTION_LIMIT, MAX_CLIENTS,
				    MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CLIENT_MEMORY,
				    MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS,
				    MHD_OPTION_NOTIFY_CONNECTION, on_connection, &http,
				    MHD_OPTION_END);
	/* clang-format on */
	if (!http.mhd)
		return tv_fail(err, "cannot start the HTTP server: %m");
	serve_until_closed(&http, channel);
	MHD_stop_daemon(http.mhd);
	if (http.metrics)
		MHD_destroy_response(http.metrics);
	return 0;
}

TV_EXPORT const struct http_server tv_http_server = { serve };
