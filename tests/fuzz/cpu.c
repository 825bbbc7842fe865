// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Any CPU dump. What is accepted must come back the same from a cpus file. */
#include "../unit/check.h"
#include "lib/cpu/cpus.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

/* Returns the cpus file of a dump, or NULL if the dump is refused. */
static char *convert(const void *data, size_t size)
{
	struct tv_error err;
	struct tv_text text;
	struct tv_cpus cpus;
	char *saved = NULL;

	if (tv_text_copy(&text, data, size, "input", &err))
		return NULL;
	for (enum tv_arch arch = TV_ARCH_X86; arch < TV_NR_ARCHS; arch++)
		tv_cpu_id_parse(&(struct tv_cpu_id){}, arch, text.next);
	if (!tv_cpus_parse(&cpus, &text, &err)) {
		FILE *out = open_memstream(&saved, &size);

		tv_cpus_write(out, &cpus);
		fclose(out);
		tv_cpus_free(&cpus);
	}
	tv_text_free(&text);
	return saved;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *first = convert(data, size), *second;

	if (!first)
		return 0;
	second = convert(first, strlen(first));
	check_str(second, first);
	free(first);
	free(second);
	return 0;
}
