// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <tracevet/number.h>

#include "lib/counters/advice.h"
#include "lib/counters/lookup.h"

s64 tv_code_number(const struct tv_code *code, bool legacy)
{
	return legacy ? tv_cuda_legacy_number(code->number) : (s64)code->number;
}

static const struct tv_code *by_number(enum tv_domain domain, u64 number, bool legacy)
{
	for (const struct tv_code *code = tv_codes(domain); code->name; code++) {
		if (number < TV_CODE_OTHER && tv_code_number(code, legacy) == (s64)number)
			return code;
	}
	return NULL;
}

/* A debugger may show -13 as 0xfffffff3. */
const struct tv_code *tv_find_code_number(enum tv_domain domain, u64 number, bool legacy)
{
	const struct tv_code *code = by_number(domain, number, legacy);

	if (code || !tv_domain_has(domain, TV_IS_NEGATED))
		return code;
	return by_number(domain, number >> 32 ? -number : (u32)-number, legacy);
}

static const char *without_prefix(enum tv_domain domain, const char *name)
{
	static const char prefixes[TV_NR_DOMAINS][16] = {
#define TV_DOMAIN(id, domain_name, source, traits, prefix) prefix,
#include <tracevet/tables/domains.def>
	};
	const size_t len = strlen(prefixes[domain]);

	return strncasecmp(name, prefixes[domain], len) != 0 ? name : name + len;
}

static const struct tv_code *by_name(enum tv_domain domain, const char *name, bool legacy)
{
	/* The C library's other name for this number. */
	name = strcasecmp(name, "ENOTSUP") != 0 ? without_prefix(domain, name) : "EOPNOTSUPP";
	for (const struct tv_code *code = tv_codes(domain); code->name; code++) {
		if (!strcasecmp(without_prefix(domain, code->name), name) &&
		    tv_code_number(code, legacy) != TV_NO_CODE)
			return code;
	}
	return NULL;
}

const struct tv_code *tv_find_code(enum tv_domain domain, const char *text, bool legacy)
{
	u64 number;

	text += tv_domain_has(domain, TV_IS_NEGATED) && *text == '-';
	return tv_parse_u64(text, &number) ? tv_find_code_number(domain, number, legacy) :
					     by_name(domain, text, legacy);
}
