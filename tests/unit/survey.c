// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Takes the description of a healthy host with SPE, and spoils it in turn. At the end it prints the
 * metrics of a busy one, after a trip through a file.
 */
#include <errno.h>

#include "check.h"
#include "lib/counters/prometheus.h"
#include "lib/doctor/survey.h"

#define HOUR_MS 3600000

static struct tv_host healthy, host;
static struct tv_pmus pmus;

/* Judges the spoilt host at time 0, and then mends it. */
static bool spe_is(u64 stamp, enum tv_pmu_state state, const char *cause)
{
	check(!tv_survey_judge(&pmus, &host, stamp, 0));
	host = healthy;
	for (const struct tv_pmu *pmu = pmus.list; pmu < pmus.list + pmus.count; pmu++) {
		if (tv_tracer_of(pmu->name) == TV_TRACER_SPE)
			return pmu->state == state && !strcmp(pmu->cause_id, cause);
	}
	return false;
}

static void test_limits_of_a_process(void)
{
	/* Under the unit, perf's default buffers exceed the limit on a host this large. */
	host.access.cap_perfmon = 1;
	check(spe_is(1, TV_PMU_TRACES, ""));
	host.access.filter_errno = EPERM;
	check(spe_is(2, TV_PMU_UNTRIED, "seccomp"));
	host.access.paranoid = 3;
	host.access.open_errno = EACCES;
	check(spe_is(3, TV_PMU_UNTRIED, "paranoid"));
	host.traces[0].unreachable = 1;
	check(spe_is(4, TV_PMU_UNTRIED, "cpuset"));
	host.traces[0].map_errno = EPERM;
	check(spe_is(5, TV_PMU_UNTRIED, "locked_memory"));

	host.nr_traces = 0;
	host.system.no_sysfs = 1;
	check(!spe_is(0, TV_PMU_ABSENT, "no_sysfs") && !pmus.count);
}

static void test_faults_of_the_host(void)
{
	host.nr_traces = 0;
	host.system.kpti = 1;
	check(spe_is(0, TV_PMU_ABSENT, "kpti") && pmus.due_ms == HOUR_MS);

	for (u64 wait_ms = 15000; wait_ms < 4 * HOUR_MS; wait_ms *= 2) {
		host.traces[0].bytes = 0;
		check(spe_is(1, TV_PMU_FAILS, "empty_trace"));
		check(pmus.due_ms == (wait_ms < HOUR_MS ? wait_ms : HOUR_MS));
	}

	/* One core type that traces is enough. */
	host.traces[host.nr_traces++] = host.traces[0];
	host.traces[0].bytes = 0;
	check(spe_is(1, TV_PMU_TRACES, "") && pmus.due_ms == HOUR_MS);
}

static void test_busy(void)
{
	check(spe_is(1, TV_PMU_TRACES, ""));
	host.traces[0].open_errno = EBUSY;
	check(spe_is(1, TV_PMU_TRACES, ""));
	host.traces[0].open_errno = EBUSY;
	check(spe_is(2, TV_PMU_UNTRIED, "busy") && pmus.due_ms == 15000);
}

int main(int argc, char **argv)
{
	struct tv_error err;
	struct tv_text text;
	FILE *file;

	check(argc == 3 && !tv_text_load(&text, argv[1], TV_HOST_FILE_LIMIT, &err));
	check(!tv_host_parse(&healthy, &text, &err));
	tv_text_free(&text);
	host = healthy;
	test_limits_of_a_process();
	test_faults_of_the_host();
	test_busy();

	file = fopen(argv[2], "w");
	check(file);
	tv_pmus_write(file, &pmus);
	check(!fclose(file) && !tv_pmus_load(&pmus, argv[2], &err));
	check(pmus.stamp == 2 && pmus.due_ms == 15000 && pmus.retry_ms == 15000);
	tv_prometheus_write_pmus(stdout, &pmus);
	return 0;
}
