// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "lib/counters/advice.h"

/* The words of the last two columns of cuda.def. */
#define HOST "host"
#define APP "application"
#define NEITHER NULL
#define NEW TV_NO_CODE

struct columns {
	const char *meaning, *advice, *blame;
	int legacy_number;
};

#define COLUMNS(meaning, advice, blame, legacy_number, ...) \
	((struct columns){ meaning, advice, blame, legacy_number })

/*
 * A switch for each domain, because an array of pointers would be relocated each time that any
 * command starts. It also makes a number that is listed twice a compile error.
 */
static struct columns columns_of(enum tv_domain domain, u64 number)
{
	/* clang-format off */
#define TV_DOMAIN(id, ...) if (domain == TV_DOMAIN_##id) switch (number) {
#define TV_CODE(code, name, ...) case code: return COLUMNS(__VA_ARGS__, NEITHER, NEW);
#define TV_DOMAIN_END default: break; }
	/* clang-format on */
#include <tracevet/tables/domains.def>
	return (struct columns){ .legacy_number = TV_NO_CODE };
}

const char *tv_code_meaning(enum tv_domain domain, u64 number)
{
	return columns_of(domain, number).meaning;
}

const char *tv_code_advice(enum tv_domain domain, u64 number)
{
	return columns_of(domain, number).advice;
}

const char *tv_code_blame(enum tv_domain domain, u64 number)
{
	return columns_of(domain, number).blame;
}

int tv_cuda_legacy_number(u64 number)
{
	return columns_of(TV_DOMAIN_CUDA, number).legacy_number;
}
