// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "plugins/cuda/count.h"

SEC("uretprobe")
int cuda_return(struct pt_regs *regs)
{
	struct failure failure = { .code = error_of(regs) };

	if (failure.code) {
		failure.site.cookie = bpf_get_attach_cookie(regs);
		count_failure(&failure);
	}
	return 0;
}
