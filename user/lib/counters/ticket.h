/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * How a reader gets a fresh reading from tracevetd. The daemon keeps an empty file, the ticket, in
 * its directory, and holds a write lock on it.
 *
 *	reader				tracevetd
 *	opens the ticket  -------->	hears of that from inotify
 *					renames a new ticket over it
 *	waits while it is locked	reads the counters and replaces the files
 *					gives the old ticket a size, if all went well
 *	looks at its size <--------	closes it, which unlocks it
 *
 * Whoever holds a ticket found it before it was replaced, and so before the reading began. The
 * kernel unlocks it too if the daemon dies.
 *
 * A socket would have a queue that one user could keep full. Here any number of readers share one
 * ticket, the daemon takes no data from them and keeps nothing for them, and they need only the
 * right to read.
 */
#ifndef TV_COUNTERS_TICKET_H
#define TV_COUNTERS_TICKET_H

#include "lib/base/error.h"

/* Hidden, so that copying the directory's files asks for nothing. */
#define TV_TICKET_NAME ".ticket"

/* Returns 0 once the files in @dir are from a reading that began after this call did. */
int tv_ticket_await(const char *dir, unsigned int timeout_s, struct tv_error *err);

#endif
