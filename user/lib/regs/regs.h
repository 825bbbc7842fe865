/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The registers that perf can sample: from the bits of a mask to their names, and back. */
#ifndef TV_REGS_REGS_H
#define TV_REGS_REGS_H

#include <tracevet/types.h>

#define TV_MAX_REGS 64

struct tv_regs {
	char arch[12];
	char aliases[32];
	char names[TV_MAX_REGS][8]; /* by bit; empty where there is no register */
};

/* Ends with an empty arch. */
extern const struct tv_regs tv_regs_table[];

/* Takes the kernel's name for an architecture or uname's (x86_64, aarch64). NULL if unknown. */
const struct tv_regs *tv_regs_of(const char *arch);

/* The names of a mask's registers, lowest bit first and each once. */
struct tv_reg_names {
	unsigned int count;
	u64 unknown; /* the bits that have no name, which are listed as "bit24" */
	char name[TV_MAX_REGS][8];
};

/* With a NULL @regs, every bit is unknown. */
void tv_reg_names(struct tv_reg_names *names, const struct tv_regs *regs, u64 mask);

#define TV_REG_LIST_SIZE (TV_MAX_REGS * 8)

/* Writes the names to @buf with @separator between them, and returns @buf. */
const char *tv_reg_names_join(char buf[static TV_REG_LIST_SIZE], const struct tv_reg_names *names,
			      char separator);

/* The bits of the register @name, in any letter case and with or without % or $. 0 if unknown. */
u64 tv_reg_mask(const struct tv_regs *regs, const char *name);
u64 tv_reg_mask_of_all(const struct tv_regs *regs);

#endif
