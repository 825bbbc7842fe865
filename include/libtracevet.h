/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * libtracevet tells whether hardware tracing loses data. libtracevet(3) is the manual.
 *
 * - A call that can fail takes a struct tracevet_error, which may be NULL, and returns NULL or a
 *   status other than TRACEVET_OK.
 * - Handles are opaque. One thread at a time may use a handle, and any number of handles may be in
 *   use at once. Freeing NULL does nothing.
 * - A string or structure that a handle gives out lasts until that handle is freed. A call that
 *   takes an index returns NULL past the last one.
 * - Structures start with their size, so that later releases can add to their ends. In those that
 *   you pass in, zero is the default of every field, and NULL stands for all the defaults.
 * - The library never prints, exits, forks or installs a signal handler.
 */
#ifndef LIBTRACEVET_H
#define LIBTRACEVET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* The release that is running, such as "0.1.0". */
const char *tracevet_version(void);

/* Errors */

enum tracevet_status {
	TRACEVET_OK = 0,
	TRACEVET_E_USAGE = 1, /* the caller passed something that cannot be right */
	TRACEVET_E_MEMORY = 2,
	TRACEVET_E_SYSTEM = 3, /* a system call failed, and @errnum says why */
	TRACEVET_E_INPUT = 4, /* the file is not of a kind that can be read, or is past a limit */
	TRACEVET_E_CHANGED = 5, /* the file shrank while it was being read */
	TRACEVET_E_UNAVAILABLE = 6, /* this host or user cannot count, watch or report that */

	/* A judgement gives these two as well. Only TRACEVET_OK is a pass. */
	TRACEVET_E_FINDING = 7, /* data was lost or damaged, or there were errors */
	TRACEVET_E_UNWATCHED = 8 /* nothing was found, but not all of it was watched */
};

/* This one never grows, so it needs no size and no initialiser. A call that succeeds clears it. */
struct tracevet_error {
	enum tracevet_status code;
	int errnum; /* an errno value, or 0 */
	char message[1024]; /* may hold a file's name byte for byte */
};

/* What a judgement puts up with. By default that is nothing. */
struct tracevet_terms {
	size_t size;
	double max_loss; /* a share from 0 to 1; it covers only loss whose share is known */
	const char *ignore; /* kinds of loss, with commas between them, such as "throttle,ovf" */
	bool allow_unwatched;
};

/* Codes. tracevet_domain_name() lists the domains, which may be given in any letter case. */

const char *tracevet_domain_name(size_t index);

/* These return NULL for an unknown domain or code. Those of "ipt" and "open" may be negative. */
const char *tracevet_code_name(const char *domain, long code);
const char *tracevet_code_meaning(const char *domain, long code);
const char *tracevet_code_advice(const char *domain, long code);

/* Takes a name or a number as text, as `tracevet explain` does. Returns -1 if it is unknown. */
long tracevet_code_find(const char *domain, const char *text);

/* Lists a domain's codes in rising order. Returns -1 past the last. */
long tracevet_code_at(const char *domain, size_t index);

/* Adds to a counter of the module, in "pt", "ipt", "itrace" or "cuda". NULL is this program. */
enum tracevet_status tracevet_report(const char *domain, long code, uint64_t count,
				     const char *program, struct tracevet_error *error);

/* Scanning a recording */

struct tracevet_scan;

struct tracevet_scan_options {
	size_t size;
	size_t max_findings; /* to locate, 1,000 by default; all are counted whatever this is */
	unsigned int threads; /* up to 32; by default one for each CPU, up to 8 */
};

/* @path is a perf.data, a --threads directory, raw Intel PT, or "-" for standard input. */
struct tracevet_scan *tracevet_scan_path(const char *path,
					 const struct tracevet_scan_options *options,
					 struct tracevet_error *error);
struct tracevet_scan *tracevet_scan_memory(const void *bytes, size_t size,
					   const struct tracevet_scan_options *options,
					   struct tracevet_error *error);
void tracevet_scan_free(struct tracevet_scan *scan);

/* "clean", "empty", "lossy" or "damaged", or NULL for NULL. Any word that is added is no pass. */
const char *tracevet_scan_verdict(const struct tracevet_scan *scan);

enum tracevet_status tracevet_scan_judge(const struct tracevet_scan *scan,
					 const struct tracevet_terms *terms,
					 struct tracevet_error *why);

/* A string that does not apply is NULL, here and in the structures below. */
struct tracevet_summary {
	size_t size;
	const char *container; /* "file", "pipe", "directory" or "raw" */
	const char *trace_format; /* such as "Intel PT" */
	uint64_t bytes, samples;
	uint64_t trace_bytes; /* that were decoded */
	uint64_t findings; /* in the trace itself, located or not */
	double loss; /* the share that was lost, from 0 to 1, or negative if it is unknown */
	const char *damage; /* what is wrong with the file's own structure */
	const char *next_command; /* what to run for a whole recording */
	const char *next_sysctl; /* what lets an ordinary user run that */
};

/* Why a recording is not clean. The gravest comes first. */
struct tracevet_cause {
	size_t size;
	const char *name; /* such as "aux_truncated" */
	const char *verdict;
	uint64_t count;
	double loss;
	const char *meaning, *advice;
};

/* An overflow or an error at one place in a trace. */
struct tracevet_finding {
	size_t size;
	const char *name; /* "overflow", or the name of a cause */
	uint32_t buffer;
	int32_t stream; /* within a buffer that holds several; else -1 */
	int32_t cpu, tid; /* or -1 */
	uint64_t offset; /* in that buffer's trace */
	uint64_t stamp; /* the last TSC before it, or UINT64_MAX */
};

struct tracevet_packets {
	size_t size;
	const char *type; /* such as "tip" */
	uint64_t count;
};

const struct tracevet_summary *tracevet_scan_summary(const struct tracevet_scan *scan);
const struct tracevet_cause *tracevet_scan_cause(const struct tracevet_scan *scan, size_t index);
const struct tracevet_finding *tracevet_scan_finding(const struct tracevet_scan *scan,
						     size_t index);
const struct tracevet_packets *tracevet_scan_packets(const struct tracevet_scan *scan,
						     size_t index);
/* Sentences: what the verdict did not look at, and what deserves a word but changes no verdict. */
const char *tracevet_scan_unchecked(const struct tracevet_scan *scan, size_t index);
const char *tracevet_scan_warning(const struct tracevet_scan *scan, size_t index);

/* Adds its overflows and decode errors to the module's counters. */
enum tracevet_status tracevet_scan_report(const struct tracevet_scan *scan,
					  struct tracevet_error *error);

/* Scanning trace as it arrives */

struct tracevet_push;

/* @format is "pt". */
struct tracevet_push *tracevet_push_begin(const char *format,
					  const struct tracevet_scan_options *options,
					  struct tracevet_error *error);

/*
 * Takes the next bytes of an AUX buffer, in pieces of any size, and keeps no pointer to them. You
 * number the buffers. @aux_flags are those of the PERF_RECORD_AUX that announced the bytes, and go
 * with its last piece. If a call fails, so does the end, lest a trace pass with a part left out.
 */
enum tracevet_status tracevet_push_bytes(struct tracevet_push *push, uint32_t buffer,
					 const void *bytes, size_t size, uint64_t aux_flags,
					 struct tracevet_error *error);

/* Says that the buffer's next bytes do not follow on from its last, as between two snapshots. */
enum tracevet_status tracevet_push_gap(struct tracevet_push *push, uint32_t buffer,
				       struct tracevet_error *error);

/* How many overflows, errors and flags of loss there have been so far. */
uint64_t tracevet_push_findings(struct tracevet_push *push);

/* Frees @push, whether or not it fails. */
struct tracevet_scan *tracevet_push_end(struct tracevet_push *push, struct tracevet_error *error);
void tracevet_push_free(struct tracevet_push *push);

/* This host's counters */

struct tracevet_feed;
struct tracevet_counters;

enum tracevet_producer {
	TRACEVET_FROM_MODULE = 1,
	TRACEVET_FROM_BPF = 2, /* needs root, and counts from its first reading */
	TRACEVET_FROM_DAEMON = 4,
	/* No producer: it asks that all BPF ring buffers be watched, which has a cost. */
	TRACEVET_WITH_RINGBUFS = 256
};

struct tracevet_feed_options {
	size_t size;
	unsigned int producers; /* to try, in the order above; by default all */
	bool by_program;
};

/* A feed finds a producer at its first reading, and again whenever that one goes away. */
struct tracevet_feed *tracevet_feed_new(const struct tracevet_feed_options *options,
					struct tracevet_error *error);
/* The totals, as they stood at some time after this call began. */
struct tracevet_counters *tracevet_feed_read(struct tracevet_feed *feed,
					     struct tracevet_error *error);
void tracevet_feed_free(struct tracevet_feed *feed);

/* Reads a snapshot, which is a file or a folder. */
struct tracevet_counters *tracevet_counters_load(const char *path, bool by_program,
						 struct tracevet_error *error);

/* What was counted between two readings. */
struct tracevet_counters *tracevet_counters_since(const struct tracevet_counters *now,
						  const struct tracevet_counters *earlier,
						  struct tracevet_error *error);
void tracevet_counters_free(struct tracevet_counters *counters);

enum tracevet_status tracevet_counters_judge(const struct tracevet_counters *counters,
					     const struct tracevet_terms *terms,
					     struct tracevet_error *why);

struct tracevet_reading {
	size_t size;
	const char *producer; /* "module" or "bpf" */
	const char *epoch; /* changes whenever the counters begin again at zero */
	uint64_t start, time; /* the span that the counts cover, in Unix seconds */
	/* The two readings of a difference were of two epochs, so it has the later one's totals. */
	bool restarted;
};

struct tracevet_label {
	const char *name, *value;
};

struct tracevet_counter {
	size_t size;
	const char *domain, *name; /* these may be ones that only a newer producer knows */
	long code; /* or -1 */
	const struct tracevet_label *labels; /* such as "pmu"; a NULL name ends them */
	uint64_t count;
	uint64_t last; /* when it last rose, in Unix seconds, or 0 */
	const char *advice; /* for its PMU and the buffers that it had */
	bool is_finding; /* the count is loss or errors, and is not zero */
};

struct tracevet_source {
	size_t size;
	const char *name, *method;
	const char *shortfall; /* why its counts may be low */
	uint64_t missed;
	bool active;
};

const struct tracevet_reading *tracevet_counters_reading(const struct tracevet_counters *counters);
const struct tracevet_counter *tracevet_counters_row(const struct tracevet_counters *counters,
						     size_t index);
const struct tracevet_source *tracevet_counters_source(const struct tracevet_counters *counters,
						       size_t index);

/* As `tracevet errors --save` and `--prometheus` print them, less the CPUs. Call free() on it. */
char *tracevet_counters_snapshot(const struct tracevet_counters *counters,
				 struct tracevet_error *error);
char *tracevet_counters_metrics(const struct tracevet_counters *counters,
				struct tracevet_error *error);

/* CPUs */

struct tracevet_cpus;

/* CPUs whose identities are equal. */
struct tracevet_core_type {
	size_t size;
	const char *cpus; /* such as "0-3,8" */
	unsigned int count;
	uint32_t id; /* CPUID's signature, the MIDR or the PVR */
	const char *arch; /* "x86", "arm" or "ppc" */
	const char *vendor, *name, *core;
	bool has_pt;
};

/* @path is a dump that `tracevet cpu --from` reads, or NULL for this host. */
struct tracevet_cpus *tracevet_cpus_read(const char *path, struct tracevet_error *error);
const struct tracevet_core_type *tracevet_cpus_type(const struct tracevet_cpus *cpus, size_t index);
/* The CPUs that belong to no type, as lists that may be empty. */
const char *tracevet_cpus_offline(const struct tracevet_cpus *cpus);
const char *tracevet_cpus_unread(const struct tracevet_cpus *cpus);
void tracevet_cpus_free(struct tracevet_cpus *cpus);

/* Watching a job, which is all the descendants of this process */

struct tracevet_job;

struct tracevet_job_options {
	size_t size;
	const struct tracevet_terms *terms;
	const char *const *scan; /* more recordings or folders to scan at the end; NULL ends them */
};

/* Call it before you start the job's processes. A thread of the library follows them. */
struct tracevet_job *tracevet_job_begin(const struct tracevet_job_options *options,
					struct tracevet_error *error);

/* Call it once they have ended. It judges them as `tracevet run` would. */
enum tracevet_status tracevet_job_end(struct tracevet_job *job, struct tracevet_error *why);

struct tracevet_recording {
	size_t size;
	const char *path;
	const struct tracevet_scan *scan; /* or NULL */
	const char *error; /* why there is no scan */
};

/* These return NULL until the job has ended. */
const struct tracevet_counters *tracevet_job_counters(const struct tracevet_job *job);
const struct tracevet_recording *tracevet_job_recording(const struct tracevet_job *job,
							size_t index);
const char *tracevet_job_unchecked(const struct tracevet_job *job, size_t index);
void tracevet_job_free(struct tracevet_job *job);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
