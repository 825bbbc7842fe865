/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The loader's part of overruns.bpf.h. */
#ifndef TV_BPF_OVERRUNS_H
#define TV_BPF_OVERRUNS_H

#include "plugins/bpf/hooks.h"

/* Before the load. */
void overruns_prepare(struct counters_bpf *skel);
/* Once the hooks are in. If the instances cannot be found, @source says so. */
void overruns_start(struct counters_bpf *skel, struct tv_source *source);

#endif
