// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "plugins/cuda/count.h"

SEC("uretprobe")
int cuda_return(struct pt_regs *regs)
{
	struct failure failure = { .code = error_of(regs) };

	failure.site.cookie = bpf_get_attach_cookie(regs);
	count_return(&failure);
	return 0;
}
