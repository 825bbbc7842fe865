/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TV_DAEMON_LISTENER_H
#define TV_DAEMON_LISTENER_H

#include "lib/base/error.h"

/* Returns a socket that listens on "HOST:PORT", "[IPV6]:PORT" or, on loopback, "PORT"; or -1. */
int listener_open(const char *address, struct tv_error *err);

/* Says in the log where it listens, which for port 0 the kernel chose. */
void listener_announce(int listener);

#endif
