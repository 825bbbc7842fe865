// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Whether tracing goes on after an AUX buffer has filled. Linux 6.11 moved the disabling of an
 * event to an irq_work of its own (2b84def990d3), which a truncation did not queue until 6.16
 * (1476b218327b). The event is then disabled at its next switch-out, when perf has already tried to
 * enable it again, and perf tries only when there is new data.
 *
 * No trial looks for the fault itself, since that would count as loss on this host.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "lib/doctor/check.h"
#include "lib/host/memory.h"

#define RELEASE(major, minor) ((major)*1000UL + (minor))
#define ROOMY_AUX (16 << 20)

/* Returns 0 for a name that does not begin with a version. */
static unsigned long release_of(const char *kernel)
{
	char *end;
	const unsigned long major = strtoul(kernel, &end, 10);

	return *end == '.' ? RELEASE(major, strtoul(end + 1, NULL, 10)) : 0;
}

/* Older kernels can have the change too, as PREEMPT_RT ones did. Nothing shows the fix. */
static bool is_affected(const struct tv_host_system *system)
{
	const unsigned long release = release_of(system->kernel);

	return release && release < RELEASE(6, 16) &&
	       (release >= RELEASE(6, 11) || system->disable_irq);
}

/* A PMU that has AUX buffers, and one that works if there is any. */
static const char *aux_pmu(const struct tv_diagnosis *d)
{
	const char *found = NULL;

	for (unsigned int i = 0; i < d->host->nr_traces; i++) {
		const char *pmu = d->host->traces[i].pmu;
		const enum tv_tracer tracer = tv_tracer_of(pmu);

		if (tracer != TV_TRACER_BHRB && (!found || d->works[tracer]))
			found = pmu;
	}
	return found;
}

static struct tv_perf_sizes roomy_sizes(const struct tv_diagnosis *d)
{
	const u64 spare = tv_kib_to_bytes(d->host->memory.available_kb) / 4;
	u64 aux = MIN((u64)d->aux_per_cpu, ROOMY_AUX);

	if (spare)
		aux = MIN(aux, tv_perf_aux_within(d->host, spare));
	return (struct tv_perf_sizes){ TV_PERF_RING_SIZE, MAX(aux, d->sizes.aux) };
}

void tv_check_truncation(struct tv_diagnosis *d)
{
	const char *pmu = aux_pmu(d);
	struct tv_check *check;

	if (!pmu || !is_affected(&d->host->system))
		return;
	check = tv_check_add(d, "truncation");
	tv_check_say(check,
		     "On Linux %s, an AUX buffer that fills once can end tracing for the rest of "
		     "the recording, so one truncation may stand for most of the trace.",
		     d->host->system.kernel);
	tv_check_warn(check, "truncation_ends_trace",
		      "Boot Linux 6.16 or later, unless this kernel has commit 1476b218327b "
		      "backported. Until then, give the buffer room and check each recording:",
		      NULL, "perf record -e %s//u -m %s -- JOB && tracevet scan perf.data", pmu,
		      tv_mmap_pages(roomy_sizes(d)).text);
}
