/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * All that decides whether this user can trace on this host: facts and the results of trials, with
 * no judgement. It can be saved and read back, so that a host is diagnosed the same anywhere.
 *
 * Numbers are s64 and zero is the ordinary case, so a description may leave keys out. An errno is
 * one of the generic numbers that x86, Arm and POWER share.
 */
#ifndef TV_HOST_HOST_H
#define TV_HOST_HOST_H

#include <stdio.h>

#include <tracevet/counters.h>
#include <tracevet/x86.h>

#include "lib/base/text.h"

#define TV_PMU_DIR "/sys/bus/event_source/devices"

#define TV_HOST_MAX_CORES 16
#define TV_HOST_MAX_TRACES 64
#define TV_HOST_MAX_HOLDERS 8
#define TV_HOST_CPUS_SIZE 1024
#define TV_HOST_FILE_LIMIT (1 << 20)

#define TV_UNLIMITED (-1)
#define TV_KILLED (-1) /* in place of an errno */

enum tv_tracer {
	TV_TRACER_PT,
	TV_TRACER_SPE,
	TV_TRACER_CORESIGHT,
	TV_TRACER_BHRB,
	TV_NR_TRACERS,
};

struct tv_host_system {
	char machine[16], kernel[72];
	char hypervisor[48]; /* empty on bare metal */
	s64 nr_cpus; /* online */
	s64 no_sysfs; /* the list of PMUs cannot be seen */
	s64 kvm_intel, kpti;
	s64 disable_irq; /* struct perf_event has pending_disable_irq */
	s64 spe_device, spe_driver, coresight_device; /* a device is one that firmware describes */
};

struct tv_host_access {
	s64 paranoid;
	s64 user_namespace; /* in which capabilities do not count for perf, and are 0 here */
	s64 cap_sys_admin, cap_perfmon, cap_ipc_lock;
	s64 namespace_caps; /* it has one of the first two inside its user namespace */
	s64 filter_errno; /* what a seccomp filter answers in the kernel's place, or TV_KILLED */
	s64 open_errno; /* of a software event on this thread's user code */
	char security_label[64];
	s64 regs,
		pmu_regs; /* masks: what any event can sample, and what only hardware events can */
};

struct tv_host_memory {
	s64 page_size;
	s64 mlock_kb, memlock_kb; /* the sysctl, and RLIMIT_MEMLOCK or TV_UNLIMITED */
	s64 taken_kb; /* what this user's other recorders hold of the sysctl's allowance */
	s64 available_kb; /* with free swap; 0 if unknown */
	s64 aux_mapped; /* the largest AUX buffer that did map; 0 if none did or none was tried */
};

struct tv_host_module {
	s64 loaded, installed;
	s64 no_support, loading_disabled, signature_needed;
	char lockdown[16]; /* empty when it is off */
};

struct tv_host_core {
	char cpus[TV_HOST_CPUS_SIZE];
	char name[96]; /* for people */
	char vendor[24];
	s64 id; /* CPUID leaf 1 EAX, MIDR or PVR */
	s64 pt; /* the CPUID bit */
	s64 pt_regs[TV_PT_NR_REGS];
};

/* A short trace with one PMU on one core type; not tried if no event at all could be opened. */
struct tv_host_trace {
	char pmu[TV_PMU_SIZE]; /* or "bhrb" */
	s64 core; /* an index into the cores */
	s64 pmu_cpus; /* how many CPUs the PMU serves; 0 for all */
	s64 unreachable; /* this process may run on none of those CPUs */
	s64 unsafe; /* trying it could crash the kernel */
	s64 open_errno, map_errno;
	s64 bytes;
	s64 items, errors; /* PT packets and those that did not decode, or BHRB branches */
};

/* Another process that seems to use a tracing PMU. */
struct tv_host_holder {
	s64 pid, uid;
	char name[TV_PROGRAM_SIZE];
	s64 seen; /* it has perf events, and an AUX buffer or the PMU's name: it is no guess */
};

struct tv_host {
	struct tv_host_system system;
	struct tv_host_access access;
	struct tv_host_memory memory;
	struct tv_host_module module;
	struct tv_host_core cores[TV_HOST_MAX_CORES];
	struct tv_host_trace traces[TV_HOST_MAX_TRACES];
	struct tv_host_holder holders[TV_HOST_MAX_HOLDERS];
	unsigned int nr_cores, nr_traces, nr_holders;
};

/*
 * Examines this host. It traces the calling thread for some milliseconds on each core type, and
 * leaves nothing changed.
 */
int tv_host_examine(struct tv_host *host, struct tv_error *err);

/*
 * Finds out only whether each tracing PMU works, or why it is absent. It maps small buffers, fails
 * no open on purpose, and opens no event at all on a host that has no such PMU.
 */
int tv_host_examine_pmus(struct tv_host *host, struct tv_error *err);

/*
 * A number that changes when a tracing PMU comes or goes and, while there is one, when a CPU or KVM
 * does. It is 0 if there is none. This opens no event.
 */
u64 tv_host_stamp(void);

/* Whether this user can open any event at all. */
static inline bool tv_host_may_open(const struct tv_host *host)
{
	return !host->access.filter_errno && !host->access.open_errno;
}

void tv_host_write(FILE *out, const struct tv_host *host);
int tv_host_parse(struct tv_host *host, struct tv_text *text, struct tv_error *err);

/* How the names of a tracer's PMUs begin. */
const char *tv_tracer_prefix(enum tv_tracer tracer);

/* Returns TV_NR_TRACERS for a PMU that does not trace. */
enum tv_tracer tv_tracer_of(const char *pmu);

#endif
