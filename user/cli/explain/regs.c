// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* perf's sample registers, from a mask to names and back. */
#include <tracevet/number.h>

#include "cli/explain/explain.h"
#include "lib/base/escape.h"

#define SEPARATORS ", \t"

/* Shorter words of hex digits are more likely misspelt registers, such as RISC-V's "a8". */
#define MIN_BARE_HEX 4

struct reg_set {
	const struct tv_regs *regs;
	u64 mask;
	struct tv_reg_names names;
};

static void add_names(struct tv_json *json, const void *about)
{
	const struct reg_set *set = about;

	tv_json_string(json, "arch", set->regs->arch);
	if (set->names.count || !set->names.unknown)
		tv_json_hex(json, "mask", set->mask);
	tv_json_array(json, "names");
	for (unsigned int i = 0; i < set->names.count; i++)
		tv_json_string(json, NULL, set->names.name[i]);
	tv_json_array_end(json);
}

static void answer_mask(struct query *query, const struct tv_regs *regs, u64 mask)
{
	struct reg_set set = { .regs = regs, .mask = mask };
	char id[24], name[TV_REG_LIST_SIZE], text[sizeof(name) + 80];

	tv_reg_names(&set.names, regs, mask);
	tv_reg_names_join(name, &set.names, ',');
	snprintf(id, sizeof(id), "0x%llx", mask);
	if (set.names.unknown)
		snprintf(text, sizeof(text), "The bits 0x%llx are no %s registers: %s",
			 set.names.unknown, regs->arch, name);
	else if (set.names.count == 1)
		snprintf(text, sizeof(text), "The %s register at bit %d.", regs->arch,
			 __builtin_ctzll(mask));
	else
		snprintf(text, sizeof(text), "%u %s registers.", set.names.count, regs->arch);
	query_answer(query, &(struct answer){
				    .id = id,
				    .name = set.names.unknown ? NULL :
					    mask	      ? name :
								"none",
				    .text = text,
				    .fields = add_names,
				    .about = &set,
			    });
}

/* Returns the first word of @list that is no register, or NULL. */
static const char *parse_names(const struct tv_regs *regs, const char *list, u64 *mask)
{
	*mask = 0;
	while (*(list += strspn(list, SEPARATORS))) {
		const size_t len = strcspn(list, SEPARATORS);
		char name[sizeof(regs->names[0]) + 2] = "";
		u64 bits;

		memcpy(name, list, len < sizeof(name) ? len : 0);
		bits = tv_reg_mask(regs, name);
		if (!bits)
			return list;
		*mask |= bits;
		list += len;
	}
	return NULL;
}

static void answer_stranger(struct query *query, const char *word)
{
	const struct reg_set set = { .regs = query->regs, .names.unknown = ~0ULL };
	char name[32], text[160];

	tv_escape(name, sizeof(name), word);
	snprintf(text, sizeof(text),
		 "'%.*s' is no register; 'tracevet explain regs %s' lists them.",
		 (int)strcspn(name, SEPARATORS), name, query->regs->arch);
	query_answer(query, &(struct answer){ .text = text, .fields = add_names, .about = &set });
}

static bool look_up(struct query *query)
{
	const char *value = query->value, *stranger = NULL;
	u64 mask;

	if (!tv_parse_u64(value, &mask))
		stranger = parse_names(query->regs, value, &mask);
	if (stranger && (strlen(value) < MIN_BARE_HEX || !parse_hex(value, &mask)))
		answer_stranger(query, stranger);
	else
		answer_mask(query, query->regs, mask);
	return true;
}

static void list(struct query *query)
{
	for (const struct tv_regs *regs = tv_regs_table; *regs->arch; regs++) {
		if (query->regs && query->regs != regs)
			continue;
		for (u64 left = tv_reg_mask_of_all(regs), bits; left; left &= ~bits) {
			bits = tv_reg_mask(regs, regs->names[__builtin_ctzll(left)]);
			answer_mask(query, regs, bits);
		}
	}
}

const struct explainer explain_regs = { .look_up = look_up, .list = list };
