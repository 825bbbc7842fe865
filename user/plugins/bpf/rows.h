/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the BPF programs and their loader share. */
#ifndef TV_BPF_ROWS_H
#define TV_BPF_ROWS_H

#include <tracevet/follow.h>
#include <tracevet/owner.h>

/* The last rows go to the PMU "other" only, so that a full table still adds up. */
#define MAX_ROWS 4096
#define MAX_NAMED_ROWS (MAX_ROWS - 512)

/* Between two deliveries. As with events, there is room past the limit for modest users. */
#define NOTES_LIMIT 8192
#define PATHS_LIMIT 4096

#define MAX_DELIVERED 256

/* How much of a table is taken, and by whom. */
struct quota {
	u32 used, of_user[TV_NR_USERS];
};

struct row_key {
	u16 domain, kind;
	u32 code;
	char pmu[TV_PMU_SIZE]; /* the kernel's own name, before tv_pmu_label() */
};

/*
 * A cell of the loader's ledger. The key is valid, and stays as it is, once the count is not 0 or a
 * note has named the row. Two rows may have one key.
 */
struct row {
	struct row_key key;
	u64 count; /* only of what found no room for a note */
	u64 last_ns; /* since boot */
	struct tv_buffers buffers; /* of the event that raised it last */
};

/* A note says what one owner has added to one row in one generation. */
struct note_key {
	struct tv_owner owner;
	u64 cgroup; /* its id, or 0 */
	u32 generation;
	u16 row;
	u16 is_answer; /* to a roll call */
};

struct note {
	u64 count;
	u64 first_ns, last_ns;
	struct tv_buffers buffers;
};

struct delivery {
	struct note_key key;
	struct note note;
};

/* What can stop all hooks of a method without a word to their users. */
enum hook_switch {
	SWITCH_FTRACE,
	SWITCH_KPROBES,
	NR_SWITCHES
};

#endif
