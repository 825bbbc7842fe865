// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <sys/mman.h>

#include "daemon/board.h"
#include "lib/base/clock.h"

/* Only the pages that a text has reached take memory. */
#define SLOT_SIZE (16 << 20)

struct slot {
	s64 time_ms;
	size_t size;
	char text[SLOT_SIZE];
};

struct board {
	u64 serial;
	struct slot slots[2];
};

struct board *board_open(void)
{
	struct board *board = mmap(NULL, sizeof(*board), PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (board == MAP_FAILED)
		return NULL;
	madvise(board, sizeof(*board), MADV_NOHUGEPAGE);
	return board;
}

void board_close(struct board *board)
{
	munmap(board, sizeof(*board));
}

void board_post(struct board *board, u64 *serial, const char *text, size_t size)
{
	struct slot *slot = &board->slots[(*serial + 1) % 2];

	if (size > SLOT_SIZE)
		return;
	/* Whoever sees this slot change must also see the number that turned readers away from it. */
	__atomic_thread_fence(__ATOMIC_RELEASE);
	memcpy(slot->text, text, size);
	slot->time_ms = tv_clock_ms();
	__atomic_store_n(&slot->size, size, __ATOMIC_RELAXED);
	__atomic_store_n(&board->serial, ++*serial, __ATOMIC_RELEASE);
}

char *board_copy(const struct board *board, struct posting *last)
{
	for (;;) {
		const u64 serial = __atomic_load_n(&board->serial, __ATOMIC_ACQUIRE);
		const struct slot *slot = &board->slots[serial % 2];
		const struct posting found = { serial, slot->time_ms,
					       __atomic_load_n(&slot->size, __ATOMIC_RELAXED) };
		char *text = serial == last->serial ? NULL : malloc(found.size);

		if (!text)
			return NULL;
		memcpy(text, slot->text, found.size);
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (__atomic_load_n(&board->serial, __ATOMIC_RELAXED) == serial) {
			*last = found;
			return text;
		}
		free(text);
	}
}
