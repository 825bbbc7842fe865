/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Shared memory in which the daemon posts the metrics for the HTTP server, without waking it.
 *
 * There are two slots, and the serial number's last bit says which has the newest text. The daemon
 * fills the other one and then raises the number. So a copy is whole if the number was the same
 * before and after it. The daemon never reads the board, and never waits.
 */
#ifndef TV_DAEMON_BOARD_H
#define TV_DAEMON_BOARD_H

#include <tracevet/types.h>

struct board;

struct posting {
	u64 serial; /* 1 for the first */
	s64 time_ms; /* on tv_clock_ms() */
	size_t size;
};

/* Children share it. Returns NULL and sets errno on failure. */
struct board *board_open(void);
void board_close(struct board *board);

/* @serial is the caller's count of its postings. A text of over 16 MiB is left out. */
void board_post(struct board *board, u64 *serial, const char *text, size_t size);

/* Returns a copy of the newest text and updates @last, or NULL if @last is that or memory is out. */
char *board_copy(const struct board *board, struct posting *last);

#endif
