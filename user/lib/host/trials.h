/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The steps of tv_host_examine(), in their order. Private to this folder. */
#ifndef TV_HOST_TRIALS_H
#define TV_HOST_TRIALS_H

#include <linux/perf_event.h>

#include "lib/host/host.h"

void tv_host_try_access(struct tv_host *host);
void tv_host_try_registers(struct tv_host *host);
void tv_host_read_memory(struct tv_host *host);
void tv_host_try_allowance(struct tv_host *host);
/* The first trace asks for an AUX buffer of @first_aux bytes, and the others for a small one. */
void tv_host_try_traces(struct tv_host *host, size_t first_aux);
void tv_host_find_holders(struct tv_host *host);

#define TV_SMALL_AUX (256 << 10)

/* Returns the tracer's name for an entry of TV_PMU_DIR, or NULL if that does not trace. */
const char *tv_tracing_pmu(const char *entry);
bool tv_has_tracing_pmu(void);

/* Whether a type, member or function of the kernel has a name that ends so; false without BTF. */
bool tv_kernel_has_name(const char *name);

/* Opens a disabled event on the calling thread's user code. Returns the descriptor or -errno. */
int tv_open_own_event(struct perf_event_attr *attr, int cpu);

/* The same for a software event that counts nothing. */
int tv_open_dummy_event(void);

#endif
