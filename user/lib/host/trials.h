/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The steps of tv_host_examine(), in their order. Private to this folder. */
#ifndef TV_HOST_TRIALS_H
#define TV_HOST_TRIALS_H

#include <linux/perf_event.h>

#include "lib/host/host.h"

void tv_host_try_access(struct tv_host *host);
void tv_host_try_memory(struct tv_host *host);
void tv_host_try_traces(struct tv_host *host);
void tv_host_find_holders(struct tv_host *host);

/* Whether a type, member or function of the kernel has a name that ends so; false without BTF. */
bool tv_kernel_has_name(const char *name);

/* Opens a disabled event on the calling thread's user code. Returns the descriptor or -errno. */
int tv_open_own_event(struct perf_event_attr *attr, int cpu);

/* The same for a software event that counts nothing. */
int tv_open_dummy_event(void);

#endif
