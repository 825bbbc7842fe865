/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The process that serves /metrics. It has no privilege, and the board and the channel to it run
 * one way: the daemon reads nothing from it and never waits for it.
 */
#ifndef TV_DAEMON_SERVER_H
#define TV_DAEMON_SERVER_H

#include <sys/types.h>

#include "daemon/board.h"
#include "daemon/directory.h"

/* All zeros is no server, for which server_publish() and server_stop() do nothing. */
struct server {
	pid_t pid;
	int channel;
	struct board *board;
	u64 serial;
	bool is_serving;
};

/* Forks, so call it before anything is open that the server must not have. */
int server_start(struct server *server, int listener, unsigned int max_age, struct tv_error *err);
void server_publish(struct server *server, const struct document *metrics);
bool server_has_ended(struct server *server);
void server_stop(struct server *server);

#endif
