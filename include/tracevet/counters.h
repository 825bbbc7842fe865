/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What is counted: the domains, the kernel's counters, and the hooks that feed them. */
#ifndef TRACEVET_COUNTERS_H
#define TRACEVET_COUNTERS_H

#include <tracevet/types.h>

enum tv_domain {
#define TV_DOMAIN(id, ...) TV_DOMAIN_##id,
#include <tracevet/tables/domains.def>
	TV_NR_DOMAINS,
	TV_DOMAIN_FOREIGN /* in a reader: one that only a newer producer knows */
};

enum tv_domain_traits {
	TV_HAS_PUBLIC_CODES = 1 << 0, /* their numbers mean something outside tracevet */
	TV_IS_NEGATED = 1 << 1, /* calls return those numbers with a minus sign */
	TV_ZERO_IS_SUCCESS = 1 << 2,
	TV_IS_NO_FINDING = 1 << 3,
	TV_GETS_NO_ZEROS = 1 << 4, /* in the metrics */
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

/* The codes of TV_DOMAIN_FTRACE. */
enum tv_ftrace_counter {
	TV_FTRACE_OVERRUN,
	TV_FTRACE_DROPPED,
	TV_FTRACE_READERS,
};

/* The kinds of recorder that need advice of their own. */
enum tv_kind {
	TV_KIND_PLAIN,
	TV_KIND_BPF, /* a BPF program writes the records */
	TV_KIND_UNREAD, /* nothing was reading the ftrace buffer, so this is no finding */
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
#define TV_SOURCE(id, ...) TV_SOURCE_##id,
#include <tracevet/tables/sources.def>
#undef TV_SOURCE
	TV_NR_SOURCES
};

/* A reason for a source to be unavailable. */
#define TV_FTRACE_DEAD "ftrace has shut itself down, and only a reboot brings it back"

static inline const char *tv_domain_name(enum tv_domain domain)
{
	static const char names[TV_NR_DOMAINS][8] = {
#define TV_DOMAIN(id, name, ...) name,
#include <tracevet/tables/domains.def>
	};

	return names[domain];
}

static inline bool tv_domain_has(enum tv_domain domain, enum tv_domain_traits trait)
{
	static const u8 all_traits[TV_NR_DOMAINS] = {
#define TV_DOMAIN(id, name, source, traits, ...) traits,
#include <tracevet/tables/domains.def>
	};

	return (domain < TV_NR_DOMAINS ? all_traits[domain] : TV_HAS_PUBLIC_CODES) & trait;
}

static inline const char *tv_source_name(enum tv_source_id source)
{
	static const char names[TV_NR_SOURCES][16] = {
#define TV_SOURCE(id, name, ...) name,
#include <tracevet/tables/sources.def>
#undef TV_SOURCE
	};

	return names[source];
}

/* The label, which a plain recorder's rows do not have. */
static inline const char *tv_kind_name(enum tv_kind kind)
{
	return kind == TV_KIND_BPF ? "bpf" : kind == TV_KIND_UNREAD ? "unread" : "";
}

/* @domain is one of the table's. */
static inline enum tv_source_id tv_source_of(enum tv_domain domain, u32 code)
{
#define TV_COUNTER(number, name, source, ...)             \
	if (domain == TV_DOMAIN_PERF && code == (number)) \
		return TV_SOURCE_##source;
#include <tracevet/tables/perf.def>
#define TV_DOMAIN(id, name, source, ...) \
	if (domain == TV_DOMAIN_##id)    \
		return TV_SOURCE_##source;
#include <tracevet/tables/domains.def>
	return TV_SOURCE_REPORT;
}

/* Whether programs report a domain's counts, as against the kernel making them. */
static inline bool tv_domain_is_reported(enum tv_domain domain)
{
	return domain < TV_NR_DOMAINS && tv_source_of(domain, TV_CODE_OTHER) == TV_SOURCE_REPORT;
}

static inline bool tv_code_is_public(enum tv_domain domain, u32 code)
{
	return tv_domain_has(domain, TV_HAS_PUBLIC_CODES) && code != TV_CODE_OTHER;
}

/* What only a newer producer knows is taken for a finding, since a pass has to be earned. */
static inline bool tv_is_finding(enum tv_domain domain, u32 code)
{
#define TV_COUNTER(number, name, source, is_finding, ...) \
	if (domain == TV_DOMAIN_PERF && code == (number)) \
		return is_finding;
#include <tracevet/tables/perf.def>
	if (domain == TV_DOMAIN_FTRACE && code == TV_FTRACE_READERS)
		return false;
	return !tv_domain_has(domain, TV_IS_NO_FINDING);
}

#endif
