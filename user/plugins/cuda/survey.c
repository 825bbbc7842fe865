// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <bpf/bpf.h>

#include "plugins/cuda/survey.h"

#define CUDA_ERROR_NO_KERNEL_IMAGE 209

void survey_watch(int failures, union call_site site, const struct tv_contents *contents)
{
	const u64 zero = 0;

	for (size_t i = 0; i < contents->nr_calls; i++) {
		if (strcmp(contents->calls[i].name, "cudaFuncGetAttributes") != 0)
			continue;
		site.offset = contents->calls[i].offset;
		bpf_map_update_elem(failures, &(struct failure){ .site = site }, &zero,
				    BPF_NOEXIST);
	}
}

bool survey_owns(int failures, const struct failure *entry)
{
	const struct failure success = { .site = entry->site };
	u64 found;

	if (entry->code != CUDA_ERROR_NO_KERNEL_IMAGE)
		return !entry->code;
	return !bpf_map_lookup_elem(failures, &success, &found) && found;
}
