// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>

#include "lib/regs/regs.h"

const struct tv_regs tv_regs_table[] = {
#define TV_REGS(arch, aliases, ...) { arch, aliases, { __VA_ARGS__ } },
#include <tracevet/tables/regs.def>
#undef TV_REGS
	{}
};

static bool begins_with_any(const char *text, const char *words)
{
	while (*words) {
		const size_t len = strcspn(words, " ");

		if (!strncasecmp(text, words, len))
			return true;
		words += len + !!words[len];
	}
	return false;
}

const struct tv_regs *tv_regs_of(const char *arch)
{
	for (const struct tv_regs *regs = tv_regs_table; *regs->arch; regs++) {
		if (!strcasecmp(arch, regs->arch) || begins_with_any(arch, regs->aliases))
			return regs;
	}
	return NULL;
}

void tv_reg_names(struct tv_reg_names *names, const struct tv_regs *regs, u64 mask)
{
	names->count = 0;
	names->unknown = 0;
	for (; mask; mask &= mask - 1) {
		const unsigned int bit = __builtin_ctzll(mask);
		const char *name = regs ? regs->names[bit] : "";

		if (!*name) {
			names->unknown |= 1ULL << bit;
			snprintf(names->name[names->count++], sizeof(names->name[0]), "bit%u", bit);
		} else if (!names->count || strcmp(names->name[names->count - 1], name) != 0) {
			memcpy(names->name[names->count++], name, sizeof(names->name[0]));
		}
	}
}

const char *tv_reg_names_join(char buf[static TV_REG_LIST_SIZE], const struct tv_reg_names *names,
			      char separator)
{
	char *end = buf;

	*end = '\0';
	for (unsigned int i = 0; i < names->count; i++) {
		if (i)
			*end++ = separator;
		end = stpcpy(end, names->name[i]);
	}
	return buf;
}

static const char *without_sigil(const char *name)
{
	return name + (*name == '%' || *name == '$');
}

u64 tv_reg_mask(const struct tv_regs *regs, const char *name)
{
	u64 mask = 0;

	name = without_sigil(name);
	for (unsigned int bit = 0; *name && bit < TV_MAX_REGS; bit++) {
		if (!strcasecmp(without_sigil(regs->names[bit]), name))
			mask |= 1ULL << bit;
	}
	return mask;
}

u64 tv_reg_mask_of_all(const struct tv_regs *regs)
{
	u64 mask = 0;

	for (unsigned int bit = 0; bit < TV_MAX_REGS; bit++)
		mask |= (u64) !!*regs->names[bit] << bit;
	return mask;
}
