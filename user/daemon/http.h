/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The HTTP server is a plugin that only the unprivileged process loads. libmicrohttpd brings a TLS
 * library with it, which would treble the size of the other.
 */
#ifndef TV_DAEMON_HTTP_H
#define TV_DAEMON_HTTP_H

#include "daemon/board.h"
#include "lib/base/error.h"

#define HTTP_PLUGIN "tracevet-http.so"
#define HTTP_SYMBOL "tv_http_server"

struct http_server {
	/*
	 * Serves the metrics on @board, from when a byte comes on @channel until that closes. Those
	 * older than @max_age seconds are refused.
	 */
	int (*serve)(int listener, int channel, const struct board *board, unsigned int max_age,
		     struct tv_error *err);
};

extern const struct http_server tv_http_server;

#endif
