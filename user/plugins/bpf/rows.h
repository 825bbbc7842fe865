/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the BPF programs and their loader share. */
#ifndef TV_BPF_ROWS_H
#define TV_BPF_ROWS_H

#include <tracevet/follow.h>

/* The last rows go to the program "other" only, so that a full table still adds up. */
#define MAX_ROWS 4096
#define MAX_NAMED_ROWS (MAX_ROWS - 512)

struct row_key {
	u16 domain, kind;
	u32 code;
	char pmu[TV_PMU_SIZE]; /* the kernel's own name, before tv_pmu_label() */
	char program[TV_PROGRAM_SIZE]; /* empty for "other" */
};

/* The key is valid, and stays as it is, once the count is not 0. Two rows may have one key. */
struct row {
	struct row_key key;
	u64 count;
	u64 last_ns; /* since boot */
	struct tv_buffers buffers; /* of the event that raised it last */
};

/* What can stop all hooks of a method without a word to their users. */
enum hook_switch {
	SWITCH_FTRACE,
	SWITCH_KPROBES,
	NR_SWITCHES
};

#endif
