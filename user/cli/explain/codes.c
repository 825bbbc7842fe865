// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The counters' domains: perf, open, pt, ipt, itrace and cuda. */
#include "cli/explain/explain.h"
#include "lib/counters/advice.h"
#include "lib/counters/lookup.h"

static void add_code(struct tv_json *json, const void *number)
{
	tv_json_s64(json, "code", *(const s64 *)number);
}

static void answer_code(struct query *query, const struct tv_code *code)
{
	const s64 number = tv_code_number(code, query->legacy);
	char id[24];

	snprintf(id, sizeof(id), "%lld", number);
	query_answer(query, &(struct answer){
				    .id = id,
				    .name = code->name,
				    .text = tv_code_meaning(query->codes, code->number),
				    .advice = tv_code_advice(query->codes, code->number),
				    .blame = tv_code_blame(query->codes, code->number),
				    .fields = add_code,
				    .about = &number,
			    });
}

static bool look_up(struct query *query)
{
	const struct tv_code *code = tv_find_code(query->codes, query->value, query->legacy);

	if (code)
		answer_code(query, code);
	return true;
}

static void list(struct query *query)
{
	for (const struct tv_code *code = tv_codes(query->codes); code->name; code++) {
		if (tv_code_number(code, query->legacy) != TV_NO_CODE)
			answer_code(query, code);
	}
}

const struct explainer explain_codes = {
	.look_up = look_up,
	.list = list,
	.unknown = "No code of this domain has this number or name.",
};
