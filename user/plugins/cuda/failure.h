/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the BPF programs count, shared with their loader. */
#ifndef TV_CUDA_FAILURE_H
#define TV_CUDA_FAILURE_H

#include <tracevet/types.h>

/* Small enough to be a probe's cookie. */
union call_site {
	struct {
		u32 offset; /* of the function, in the runtime's file */
		u16 runtime;
		u16 program;
	};
	u64 cookie;
};

struct failure {
	union call_site site;
	u64 code;
};

#endif
