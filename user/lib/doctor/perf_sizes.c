// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * This follows perf_event_mlock_kb_in_pages() and the *_recording_options() of Intel PT, SPE and
 * CoreSight, which agree with each other, in perf 6.12 and 7.3.
 */
#include <sys/param.h>

#include "lib/cpu/cpus.h"
#include "lib/doctor/perf_sizes.h"
#include "lib/host/memory.h"

#define PRIVILEGED_AUX (4 << 20)
#define UNPRIVILEGED_AUX (128 << 10)

u64 tv_perf_ring_of(const struct tv_host *host, u64 mlock)
{
	return tv_buffer_within(host, mlock - MIN(mlock, (u64)host->memory.page_size));
}

/* perf's own test, which asks neither whether the kernel agrees nor whether it may lock more. */
static bool thinks_itself_privileged(const struct tv_host_access *access)
{
	return access->cap_sys_admin || access->cap_perfmon || access->namespace_caps ||
	       access->paranoid < 0;
}

/* Of the PMUs that have AUX buffers, the one on the fewest CPUs counts: one tracer is enough. */
static u64 nr_aux_buffers(const struct tv_host *host)
{
	u64 count = host->system.nr_cpus;

	for (unsigned int i = 0; i < host->nr_traces; i++) {
		if (host->traces[i].bytes && host->traces[i].pmu_cpus)
			count = MIN(count, (u64)host->traces[i].pmu_cpus);
	}
	return count;
}

struct tv_perf_sizes tv_perf_defaults(const struct tv_host *host, u64 mlock)
{
	const u64 ring = tv_perf_ring_of(host, mlock);

	/* POWER's branch history arrives in ordinary samples. */
	if (tv_arch_of_machine(host->system.machine) == TV_ARCH_PPC)
		return (struct tv_perf_sizes){ ring, 0 };
	if (thinks_itself_privileged(&host->access))
		return (struct tv_perf_sizes){ ring, PRIVILEGED_AUX };
	return (struct tv_perf_sizes){ TV_PERF_RING_SIZE, UNPRIVILEGED_AUX };
}

u64 tv_perf_total(const struct tv_host *host, struct tv_perf_sizes sizes)
{
	return (host->memory.page_size + sizes.ring) * host->system.nr_cpus +
	       sizes.aux * nr_aux_buffers(host);
}

u64 tv_perf_aux_within(const struct tv_host *host, u64 total)
{
	const u64 rings = tv_perf_total(host, (struct tv_perf_sizes){ .ring = TV_PERF_RING_SIZE });

	return tv_buffer_within(host, (total - MIN(total, rings)) / nr_aux_buffers(host));
}
