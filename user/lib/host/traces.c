// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Records a short real trace of the calling thread, with each tracing PMU on each core type. */
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/aux/pt/stream.h"
#include "lib/base/clock.h"
#include "lib/base/sysfs.h"
#include "lib/cpu/mask.h"
#include "lib/host/trials.h"

#define SPE_PERIOD 4096 /* operations; no implementation's minimum is higher */
#define BHRB_PERIOD 100000 /* cycles */

/* The work doubles until there is a trace, and one that stays empty has had a quarter second. */
#define FIRST_WORK_NS 31250
#define LAST_WORK_NS 128000000

struct recorder {
	int fd;
	struct perf_event_mmap_page *ring; /* with one page of data after it */
	u8 *aux;
	size_t aux_size;
};

const char *tv_tracer_prefix(enum tv_tracer tracer)
{
	static const char prefixes[TV_NR_TRACERS][12] = { "intel_pt", "arm_spe", "cs_etm", "bhrb" };

	return prefixes[tracer];
}

enum tv_tracer tv_tracer_of(const char *pmu)
{
	enum tv_tracer tracer = 0;

	while (tracer < TV_NR_TRACERS && strstr(pmu, tv_tracer_prefix(tracer)) != pmu)
		tracer++;
	return tracer;
}

#define NOT_COVERED (-1)
#define UNREACHABLE (-2)

/* Moves to a CPU that is in @cpus and in @covered, if that is not empty, and returns it. */
static int move_to(const char *cpus, const char *covered)
{
	struct tv_cpu_mask wanted, allowed;
	int result = NOT_COVERED;

	tv_cpu_mask_parse(&wanted, cpus);
	tv_cpu_mask_parse(&allowed, *covered ? covered : cpus);
	tv_for_each_cpu(cpu, &wanted) {
		if (!tv_cpu_mask_has(&allowed, cpu))
			continue;
		if (tv_move_to_cpu(cpu))
			return cpu;
		result = UNREACHABLE;
	}
	return result;
}

static struct perf_event_attr attr_of(const char *pmu)
{
	const enum tv_tracer tracer = tv_tracer_of(pmu);
	char path[PATH_MAX];

	if (tracer == TV_TRACER_BHRB)
		return (struct perf_event_attr){
			.type = PERF_TYPE_HARDWARE,
			.config = PERF_COUNT_HW_CPU_CYCLES,
			.sample_period = BHRB_PERIOD,
			.sample_type = PERF_SAMPLE_BRANCH_STACK,
			.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER,
		};
	/* A config of 0 is each PMU's plainest trace: branches or samples, without timing. */
	snprintf(path, sizeof(path), TV_PMU_DIR "/%s/type", pmu);
	return (struct perf_event_attr){
		.type = tv_sysfs_number(path, -1),
		.sample_period = tracer == TV_TRACER_SPE ? SPE_PERIOD : 1,
	};
}

/* Maps the ring, and the largest AUX buffer that it can of up to @aux_size. Returns an errno. */
static int map_buffers(struct recorder *recorder, size_t aux_size)
{
	const size_t page = getpagesize();
	void *map = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_SHARED, recorder->fd, 0);

	if (map == MAP_FAILED)
		return errno;
	recorder->ring = map;
	if (!aux_size)
		return 0;
	for (; aux_size >= page; aux_size /= 2) {
		recorder->ring->aux_offset = 2 * page;
		recorder->ring->aux_size = aux_size;
		map = mmap(NULL, aux_size, PROT_READ | PROT_WRITE, MAP_SHARED, recorder->fd,
			   2 * page);
		if (map != MAP_FAILED) {
			recorder->aux = map;
			recorder->aux_size = aux_size;
			return 0;
		}
	}
	return errno;
}

static void close_recorder(struct recorder *recorder)
{
	if (recorder->aux)
		munmap(recorder->aux, recorder->aux_size);
	if (recorder->ring)
		munmap(recorder->ring, 2 * getpagesize());
	close(recorder->fd);
}

/*
 * Division is slow and has no branches, so the trace fits the smallest buffer, and the trial adds
 * nothing to the host's counters of loss.
 */
static void work(s64 ns)
{
	volatile u64 quotient = 1;

	for (const s64 start = tv_clock_ns(); tv_clock_ns() - start < ns;) {
		for (int i = 0; i < 64; i++)
			quotient = ~0ULL / quotient;
	}
}

/* Hardware hands its trace over when it stops. Returns how many bytes there are. */
static u64 record(const struct recorder *recorder)
{
	const __u64 *head = recorder->aux ? &recorder->ring->aux_head : &recorder->ring->data_head;
	u64 bytes = 0;

	for (s64 ns = FIRST_WORK_NS; !bytes && ns <= LAST_WORK_NS; ns *= 2) {
		ioctl(recorder->fd, PERF_EVENT_IOC_ENABLE, 0);
		work(ns);
		ioctl(recorder->fd, PERF_EVENT_IOC_DISABLE, 0);
		bytes = __atomic_load_n(head, __ATOMIC_ACQUIRE);
	}
	return bytes;
}

static void count_packets(struct tv_host_trace *trace, const struct recorder *recorder)
{
	struct tv_pt_counts counts;

	tv_pt_count(&counts, recorder->aux,
		    (u64)trace->bytes < recorder->aux_size ? (u64)trace->bytes :
							     recorder->aux_size);
	for (enum tv_pt_type type = 0; type < TV_PT_NR_TYPES; type++)
		trace->items += type == TV_PT(PAD) ? 0 : counts.packets[type];
	trace->errors = counts.bad_opc + counts.bad_packet;
}

/* Nothing was taken out of the ring, so it has not wrapped. */
static void count_branches(struct tv_host_trace *trace, const struct recorder *recorder)
{
	const u8 *data = (const u8 *)recorder->ring + getpagesize();

	for (s64 at = 0; at < trace->bytes;) {
		const struct {
			struct perf_event_header header;
			u64 nr_branches;
		} *sample = (const void *)(data + at);

		if (sample->header.type == PERF_RECORD_SAMPLE)
			trace->items += sample->nr_branches;
		at += sample->header.size;
	}
}

static void try_trace(struct tv_host_trace *trace, struct tv_host *host, int cpu, size_t first_aux)
{
	struct tv_host_memory *memory = &host->memory;
	const enum tv_tracer tracer = tv_tracer_of(trace->pmu);
	struct perf_event_attr attr = attr_of(trace->pmu);
	struct recorder recorder = { .fd = tv_open_own_event(&attr, cpu) };
	const size_t aux_size = memory->aux_mapped ? TV_SMALL_AUX : first_aux;

	if (recorder.fd < 0) {
		trace->open_errno = -recorder.fd;
		return;
	}
	trace->map_errno = map_buffers(&recorder, tracer == TV_TRACER_BHRB ? 0 : aux_size);
	if (recorder.ring && !trace->map_errno) {
		trace->bytes = record(&recorder);
		if (tracer == TV_TRACER_PT)
			count_packets(trace, &recorder);
		if (tracer == TV_TRACER_BHRB)
			count_branches(trace, &recorder);
	}
	if (!memory->aux_mapped)
		memory->aux_mapped = recorder.aux_size;
	close_recorder(&recorder);
}

/*
 * Without KVM, QEMU 7.2 shows a POWER PMU but lacks the clrbhrb instruction, so the kernel oopses
 * as it starts the event. A guest cannot tell which version it runs on.
 */
static bool is_unsafe(const struct tv_host *host, const char *pmu)
{
	return tv_tracer_of(pmu) == TV_TRACER_BHRB && !strcmp(host->system.hypervisor, "QEMU");
}

static int count_cpus(const char *list)
{
	struct tv_cpu_mask mask;

	tv_cpu_mask_parse(&mask, list);
	return CPU_COUNT_S(sizeof(mask), mask.sets);
}

static void try_pmu(struct tv_host *host, const char *pmu, size_t first_aux)
{
	char covered[TV_HOST_CPUS_SIZE];

	tv_sysfs_read(covered, sizeof(covered), TV_PMU_DIR "/%s/cpumask", pmu);
	for (unsigned int i = 0; i < host->nr_cores && host->nr_traces < TV_HOST_MAX_TRACES; i++) {
		const int cpu = move_to(host->cores[i].cpus, covered);
		struct tv_host_trace *trace = &host->traces[host->nr_traces];

		if (cpu == NOT_COVERED)
			continue;
		host->nr_traces++;
		snprintf(trace->pmu, sizeof(trace->pmu), "%s", pmu);
		trace->core = i;
		trace->pmu_cpus = count_cpus(covered);
		trace->unreachable = cpu == UNREACHABLE;
		trace->unsafe = is_unsafe(host, pmu);
		if (tv_host_may_open(host) && !trace->unreachable && !trace->unsafe)
			try_trace(trace, host, cpu, first_aux);
	}
}

void tv_host_try_traces(struct tv_host *host, size_t first_aux)
{
	struct tv_cpu_mask affinity = {};
	glob_t pmus;

	sched_getaffinity(0, sizeof(affinity), affinity.sets);
	if (!glob(TV_PMU_DIR "/*", 0, NULL, &pmus)) {
		for (size_t i = 0; i < pmus.gl_pathc; i++) {
			const char *pmu = tv_tracing_pmu(basename(pmus.gl_pathv[i]));

			if (pmu)
				try_pmu(host, pmu, first_aux);
		}
		globfree(&pmus);
	}
	sched_setaffinity(0, sizeof(affinity), affinity.sets);
}
