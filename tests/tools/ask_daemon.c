// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Usage: ask_daemon DIR SECONDS
 *
 * Waits for a fresh reading as `tracevet errors` does, but in any directory and for any time.
 */
#include <err.h>
#include <stdlib.h>

#include "lib/counters/ticket.h"

int main(int argc, char **argv)
{
	struct tv_error error;

	if (argc != 3)
		errx(1, "usage: ask_daemon DIR SECONDS");
	if (tv_ticket_await(argv[1], strtoul(argv[2], NULL, 10), &error))
		errx(2, "%s", error.text);
	return 0;
}
