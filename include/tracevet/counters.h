/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What is counted: the domains, the kernel's counters, and the hooks that feed them. */
#ifndef TRACEVET_COUNTERS_H
#define TRACEVET_COUNTERS_H

#include <tracevet/types.h>

enum tv_domain {
	TV_DOMAIN_PERF,
	TV_DOMAIN_OPEN,
	TV_DOMAIN_PT,
	TV_DOMAIN_IPT,
	TV_DOMAIN_ITRACE,
	TV_DOMAIN_CUDA,
	TV_NR_DOMAINS
};

/* The codes of TV_DOMAIN_PERF. */
enum tv_perf_counter {
	TV_PERF_AUX_RECORDS,
	TV_PERF_AUX_BYTES,
	TV_PERF_AUX_TRUNCATED,
	TV_PERF_AUX_PARTIAL,
	TV_PERF_AUX_COLLISION,
	TV_PERF_LOST_RECORDS,
	TV_PERF_LOST_SAMPLES,
	TV_PERF_THROTTLE,
	/* No record holds the rest: they come from following an event. */
	TV_NR_STORED_COUNTERS,
	TV_PERF_PAUSED_RECORDS = TV_NR_STORED_COUNTERS,
	TV_PERF_AUX_OFF_MS,
	TV_PERF_AUX_ON_MS,
	TV_NR_PERF_COUNTERS
};

/* The kinds of recorder that need advice of their own. */
enum tv_kind {
	TV_KIND_PLAIN,
	TV_KIND_BPF, /* a BPF program writes the records */
};

/* The one code of TV_DOMAIN_PT. */
#define TV_PT_OVF 0

/* In any domain: every code that no table knows. */
#define TV_CODE_OTHER 0xffff

/* Stands for an unknown code, and for programs and PMUs past their limits. */
#define TV_OTHER "other"

#define TV_MAX_PROGRAMS 256
#define TV_PROGRAM_SIZE 16 /* TASK_COMM_LEN */
#define TV_PMU_SIZE 32

enum tv_source_id {
	TV_SOURCE_AUX,
	TV_SOURCE_LOST_RECORDS,
	TV_SOURCE_LOST_SAMPLES,
	TV_SOURCE_THROTTLE,
	TV_SOURCE_OPEN,
	TV_SOURCE_REPORT,
	TV_NR_SOURCES
};

/* A reason for a source to be unavailable. */
#define TV_FTRACE_DEAD "ftrace has shut itself down, and only a reboot brings it back"

static inline const char *tv_domain_name(enum tv_domain domain)
{
	static const char names[TV_NR_DOMAINS][8] = {
		"perf", "open", "pt", "ipt", "itrace", "cuda"
	};

	return names[domain];
}

static inline const char *tv_source_name(enum tv_source_id source)
{
	static const char names[TV_NR_SOURCES][16] = {
		"aux", "lost_records", "lost_samples", "throttle", "open", "report",
	};

	return names[source];
}

/* The label, which a plain recorder's rows do not have. */
static inline const char *tv_kind_name(enum tv_kind kind)
{
	return kind == TV_KIND_BPF ? "bpf" : "";
}

/* Whether programs report a domain's counts, as against the kernel making them. */
static inline bool tv_domain_is_reported(enum tv_domain domain)
{
	return domain != TV_DOMAIN_PERF && domain != TV_DOMAIN_OPEN;
}

/* Whether a code's number means something outside tracevet, as an errno does. */
static inline bool tv_code_is_public(enum tv_domain domain, u32 code)
{
	return domain != TV_DOMAIN_PERF && domain != TV_DOMAIN_PT && code != TV_CODE_OTHER;
}

static inline enum tv_source_id tv_source_of(enum tv_domain domain, u32 code)
{
	if (tv_domain_is_reported(domain))
		return TV_SOURCE_REPORT;
	if (domain == TV_DOMAIN_OPEN)
		return TV_SOURCE_OPEN;
	switch (code) {
	case TV_PERF_LOST_RECORDS:
	case TV_PERF_PAUSED_RECORDS:
	case TV_PERF_AUX_OFF_MS:
	case TV_PERF_AUX_ON_MS:
		return TV_SOURCE_LOST_RECORDS;
	case TV_PERF_LOST_SAMPLES:
		return TV_SOURCE_LOST_SAMPLES;
	case TV_PERF_THROTTLE:
		return TV_SOURCE_THROTTLE;
	default:
		return TV_SOURCE_AUX;
	}
}

/* Denominators are no finding. Nor are failed opens and pauses, which perf causes on purpose. */
static inline bool tv_is_finding(enum tv_domain domain, u32 code)
{
	if (domain == TV_DOMAIN_PERF)
		return code != TV_PERF_AUX_RECORDS && code != TV_PERF_AUX_BYTES &&
		       code != TV_PERF_AUX_ON_MS && code != TV_PERF_PAUSED_RECORDS;
	return domain != TV_DOMAIN_OPEN;
}

#endif
