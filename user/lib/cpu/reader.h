/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the readers of each format share. Private to this folder. */
#ifndef TV_CPU_READER_H
#define TV_CPU_READER_H

#include <tracevet/cpuid.h>
#include <tracevet/number.h>

#include "lib/cpu/cpus.h"

enum tv_slot_state {
	TV_SLOT_ABSENT,
	TV_SLOT_OFFLINE,
	TV_SLOT_UNREAD,
	TV_SLOT_FIRST_TYPE, /* plus the index of the CPU's core type */
};

struct tv_cpu_slot {
	u32 state;
	u32 microcode;
};

/* Each CPU is added once, by either. @id must have started out zeroed, padding and all. */
int tv_cpus_add(struct tv_cpus *cpus, u64 cpu, const struct tv_cpu_id *id, u32 microcode,
		struct tv_error *err);
int tv_cpus_add_unknown(struct tv_cpus *cpus, u64 cpu, enum tv_slot_state state,
			struct tv_error *err);

/* Works out the lists and the counts, once every CPU has been added. */
int tv_cpus_finish(struct tv_cpus *cpus, struct tv_error *err);

/* These add the CPUs of @text. The tests of a line see the rest of the text after it, too. */
int tv_read_saved(struct tv_cpus *cpus, struct tv_text *text, struct tv_error *err);
int tv_read_cpuid_dump(struct tv_cpus *cpus, struct tv_text *text, struct tv_error *err);
bool tv_is_cpuid_dump_line(const char *line);
int tv_read_cpuinfo(struct tv_cpus *cpus, struct tv_text *text, enum tv_arch arch,
		    struct tv_error *err);

static inline enum tv_slot_state tv_cpu_state(const struct tv_cpus *cpus, u64 cpu)
{
	return cpu < cpus->nr_slots ? cpus->slots[cpu].state : TV_SLOT_ABSENT;
}

static inline void tv_cpu_id_init(struct tv_cpu_id *id, enum tv_arch arch)
{
	memset(id, 0, sizeof(*id));
	id->arch = arch;
}

static inline const char *tv_skip_blanks(const char *text)
{
	while (*text == ' ' || *text == '\t')
		text++;
	return text;
}

/* Mail and forums quote with ">". */
static inline const char *tv_skip_margin(const char *line)
{
	while (*line == ' ' || *line == '\t' || *line == '>')
		line++;
	return line;
}

/* What follows the lower-case @prefix at the start of @text, in any letter case, or NULL. */
static inline const char *tv_after(const char *text, const char *prefix)
{
	for (; *prefix; text++, prefix++) {
		if ((*text >= 'A' && *text <= 'Z' ? *text | 0x20 : *text) != *prefix)
			return NULL;
	}
	return text;
}

/* The value of a line of /proc/cpuinfo if it has the lower-case @key, or NULL. */
static inline const char *tv_cpuinfo_value(const char *line, const char *key)
{
	line = tv_after(line, key);
	if (!line)
		return NULL;
	line = tv_skip_blanks(line);
	return *line == ':' ? tv_skip_blanks(line + 1) : NULL;
}

/* Takes a number from *@text and moves past it. 0x makes it hexadecimal whatever @base is. */
static inline bool tv_take_number(const char **text, unsigned int base, u32 *value)
{
	const char *p = *text;
	u64 sum = 0;

	if (p[0] == '0' && (p[1] | 0x20) == 'x') {
		base = 16;
		p += 2;
	}
	if (tv_hex_digit(*p) >= base)
		return false;
	for (unsigned int digit; (digit = tv_hex_digit(*p)) < base; p++) {
		sum = sum * base + digit;
		if (sum >> 32)
			return false;
	}
	*text = p;
	*value = sum;
	return true;
}

#endif
