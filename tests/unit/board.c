// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A reader of the daemon's board gets whole texts, while another process posts without a pause. */
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"
#include "daemon/board.c" /* NOLINT: the daemon's objects are in no library */

#define NR_POSTINGS 20000
#define MAX_SIZE 60000

static size_t size_of(u64 serial)
{
	return 1 + serial * 7919 % MAX_SIZE;
}

static void post_all(struct board *board)
{
	static char text[MAX_SIZE];

	for (u64 serial = 0; serial < NR_POSTINGS;) {
		memset(text, (u8)(serial + 1), size_of(serial + 1));
		board_post(board, &serial, text, size_of(serial + 1));
	}
}

int main(void)
{
	struct board *board = board_open();
	struct posting last = {};
	pid_t writer;

	check(board && !board_copy(board, &last));
	writer = fork();
	check(writer >= 0);
	if (!writer) {
		post_all(board);
		_exit(0);
	}
	while (last.serial < NR_POSTINGS) {
		char *text = board_copy(board, &last);

		check(!text || (last.size == size_of(last.serial) && (u8)*text == (u8)last.serial &&
				!memcmp(text, text + 1, last.size - 1)));
		free(text);
	}
	check(waitpid(writer, NULL, 0) == writer && !board_copy(board, &last));
	board_close(board);
	return 0;
}
