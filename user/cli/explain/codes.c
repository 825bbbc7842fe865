// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The counters' domains: perf, open, pt, ipt, itrace and cuda. */
#include <tracevet/codes.h>
#include <tracevet/number.h>

#include "cli/explain/explain.h"
#include "lib/counters/advice.h"

/* What begins the names of a domain in source code, and may be left out. */
static const char prefixes[TV_NR_DOMAINS][16] = {
	[TV_DOMAIN_IPT] = "pte_",
	[TV_DOMAIN_ITRACE] = "INTEL_PT_ERR_",
	[TV_DOMAIN_CUDA] = "cudaError",
};

static const char *without_prefix(const struct query *query, const char *name)
{
	const size_t len = strlen(prefixes[query->codes]);

	return strncasecmp(name, prefixes[query->codes], len) != 0 ? name : name + len;
}

/* In the numbering that was asked for. */
static s64 number_of(const struct query *query, const struct tv_code *code)
{
	return query->legacy ? tv_cuda_legacy_number(code->number) : (s64)code->number;
}

static void add_code(struct tv_json *json, const void *number)
{
	tv_json_s64(json, "code", *(const s64 *)number);
}

static void answer_code(struct query *query, const struct tv_code *code)
{
	const s64 number = number_of(query, code);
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

static const struct tv_code *by_number(const struct query *query, u64 number)
{
	for (const struct tv_code *code = tv_codes(query->codes); code->name; code++) {
		if (number < TV_CODE_OTHER && number_of(query, code) == (s64)number)
			return code;
	}
	return NULL;
}

static const struct tv_code *by_name(const struct query *query, const char *name)
{
	/* The C library's other name for this number. */
	name = strcasecmp(name, "ENOTSUP") != 0 ? without_prefix(query, name) : "EOPNOTSUPP";
	for (const struct tv_code *code = tv_codes(query->codes); code->name; code++) {
		if (!strcasecmp(without_prefix(query, code->name), name) &&
		    number_of(query, code) != TV_NO_CODE)
			return code;
	}
	return NULL;
}

/* libipt and the kernel return their codes negated, which a debugger may show as 0xfffffff3. */
static const struct tv_code *find_code(const struct query *query, const char *value)
{
	const bool negated = query->codes == TV_DOMAIN_IPT || query->codes == TV_DOMAIN_OPEN;
	const struct tv_code *code;
	u64 number;

	value += negated && *value == '-';
	if (!tv_parse_u64(value, &number))
		return by_name(query, value);
	code = by_number(query, number);
	if (code || !negated)
		return code;
	return by_number(query, number >> 32 ? -number : (u32)-number);
}

static bool look_up(struct query *query)
{
	const struct tv_code *code = find_code(query, query->value);

	if (code)
		answer_code(query, code);
	return true;
}

static void list(struct query *query)
{
	for (const struct tv_code *code = tv_codes(query->codes); code->name; code++) {
		if (number_of(query, code) != TV_NO_CODE)
			answer_code(query, code);
	}
}

const struct explainer explain_codes = {
	.look_up = look_up,
	.list = list,
	.unknown = "No code of this domain has this number or name.",
};
