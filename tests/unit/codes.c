// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The code tables: order, duplicates and wording, then numbers against those who define them. */
#include <dlfcn.h>

#include <tracevet/codes.h>

#include "check.h"
#include "lib/counters/advice.h"

#define KERNEL_ENOTSUPP 524

static bool is_sentence(const char *text)
{
	return text && *text && text[strlen(text) - 1] == '.' && !strstr(text, "  ");
}

static void check_table(enum tv_domain domain)
{
	for (const struct tv_code *code = tv_codes(domain); code->name; code++) {
		check_that(!code[1].name || code->number < code[1].number, "%s is out of order",
			   code->name);
		check_that(tv_code_by_name(domain, code->name) == code, "%s is there twice",
			   code->name);
		check_that(is_sentence(tv_code_meaning(domain, code->number)) &&
				   is_sentence(tv_code_advice(domain, code->number)),
			   "%s lacks its meaning or advice", code->name);
	}
	check(!tv_code_meaning(domain, TV_CODE_OTHER));
	check(!tv_code_advice(domain, 1ULL << 32 | 1));
}

static void check_cuda_columns(void)
{
	const struct tv_code *all = tv_codes(TV_DOMAIN_CUDA);
	unsigned int old = 0, renumbered = 0;

	for (const struct tv_code *code = all; code->name; code++) {
		const int legacy = tv_cuda_legacy_number(code->number);
		const bool failure = code->number && strcmp(code->name, "cudaErrorNotReady") != 0;

		check_eq(!!tv_code_blame(TV_DOMAIN_CUDA, code->number), failure);
		if (legacy == TV_NO_CODE)
			continue;
		for (const struct tv_code *other = all; other < code; other++)
			check(tv_cuda_legacy_number(other->number) != legacy);
		old++;
		renumbered += legacy != (int)code->number;
	}
	check_eq(old, 93);
	check_eq(renumbered, 50);
}

static void check_errnos(void)
{
	for (const struct tv_code *code = tv_codes(TV_DOMAIN_OPEN); code->name; code++) {
		if (code->number != KERNEL_ENOTSUPP)
			check_str(strerrorname_np(code->number), code->name);
	}
}

/* Every number that the runtime names has that name here. Older runtimes know fewer. */
static void check_cudart(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);
	const char *(*error_name)(int);
	unsigned int named = 0;

	check_that(library, "%s", dlerror());
	error_name = dlsym(library, "cudaGetErrorName");
	check(error_name);
	for (int number = 0; number <= 10000; number++) {
		if (!strncmp(error_name(number), "cuda", 4)) {
			check_str(tv_code_name(TV_DOMAIN_CUDA, number), error_name(number));
			named++;
		}
	}
	check(named > 100);
}

int main(int argc, char **argv)
{
	if (argc > 1) {
		check_cudart(argv[1]);
		return 0;
	}
	for (enum tv_domain domain = 0; domain < TV_NR_DOMAINS; domain++)
		check_table(domain);
	check_cuda_columns();
	check_errnos();
	return 0;
}
