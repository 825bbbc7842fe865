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

#define KEY(domain, number) ((u64)(domain) << 32 | (number))
#define COLUMNS(meaning, advice, blame, legacy_number, ...) \
	((struct columns){ meaning, advice, blame, legacy_number })
#define TV_CODE(number, name, ...) \
	case KEY(DOMAIN, number):  \
		return COLUMNS(__VA_ARGS__, NEITHER, NEW);

/*
 * A switch, because an array of pointers would be relocated each time that any command starts.
 * It also makes a number that is listed twice a compile error.
 */
static struct columns columns_of(enum tv_domain domain, u64 number)
{
	switch (KEY(domain, number < TV_CODE_OTHER ? number : TV_CODE_OTHER)) {
#define DOMAIN TV_DOMAIN_PERF
#include <tracevet/tables/perf.def>
#undef DOMAIN
#define DOMAIN TV_DOMAIN_OPEN
#include <tracevet/tables/open.def>
#undef DOMAIN
#define DOMAIN TV_DOMAIN_PT
#include <tracevet/tables/pt.def>
#undef DOMAIN
#define DOMAIN TV_DOMAIN_IPT
#include <tracevet/tables/ipt.def>
#undef DOMAIN
#define DOMAIN TV_DOMAIN_ITRACE
#include <tracevet/tables/itrace.def>
#undef DOMAIN
#define DOMAIN TV_DOMAIN_CUDA
#include <tracevet/tables/cuda.def>
#undef DOMAIN
	default:
		return (struct columns){ .legacy_number = TV_NO_CODE };
	}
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
