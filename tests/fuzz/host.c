// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Any description that parses is diagnosed, and reads the same after it is written again. */
#include <stdlib.h>

#include "lib/doctor/diagnosis.h"

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size);

static int parse(struct tv_host *host, const void *bytes, size_t size)
{
	struct tv_error err;
	struct tv_text text;
	int ret;

	if (tv_text_copy(&text, bytes, size, "input", &err))
		return -1;
	ret = tv_host_parse(host, &text, &err);
	tv_text_free(&text);
	return ret;
}

static char *written(const struct tv_host *host)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	tv_host_write(out, host);
	fclose(out);
	return text;
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	static struct tv_diagnosis diagnosis;
	static struct tv_host host;
	char *first, *second;

	if (parse(&host, bytes, size))
		return 0;
	tv_diagnose(&diagnosis, &host, size % 2 << 20);
	first = written(&host);
	if (parse(&host, first, strlen(first)))
		abort();
	second = written(&host);
	if (strcmp(first, second) != 0)
		abort();
	free(first);
	free(second);
	return 0;
}
