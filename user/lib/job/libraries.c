// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/append.h"
#include "lib/base/plugin.h"
#include "lib/job/libraries.h"

#define GO_PROGRAM "return probes can crash a Go program"

static void open_cuda(struct tv_libraries *libs)
{
	struct tv_error err;

	libs->prober = tv_plugin_load(TV_CUDA_PLUGIN, TV_CUDA_SYMBOL, &err);
	if (libs->prober)
		libs->cuda.method = libs->prober->open(&err);
	if (libs->cuda.method)
		libs->files.wanted |= TV_WANT_CUDART;
	else
		tv_coverage_gap(&libs->cuda, NULL, err.text);
}

bool tv_libraries_open(struct tv_libraries *libs, unsigned int wanted, const char *obstacle)
{
	libs->ipt.domain = TV_DOMAIN_IPT;
	libs->cuda.domain = TV_DOMAIN_CUDA;
	if (wanted & TV_WANT_LIBIPT && obstacle) {
		tv_coverage_gap(&libs->ipt, NULL, obstacle);
	} else if (wanted & TV_WANT_LIBIPT) {
		libs->ipt.method = "ld_audit";
		libs->files.wanted |= TV_WANT_LIBIPT;
	}
	if (wanted & TV_WANT_CUDART && obstacle)
		tv_coverage_gap(&libs->cuda, NULL, obstacle);
	else if (wanted & TV_WANT_CUDART)
		open_cuda(libs);
	return libs->files.wanted;
}

static u16 program_named(struct tv_libraries *libs, const char *name)
{
	struct tv_program program = { "" };

	snprintf(program.name, sizeof(program.name), "%s", name);
	for (size_t i = 0; i < libs->nr_programs; i++) {
		if (!strcmp(libs->programs[i].name, program.name))
			return i;
	}
	if (libs->nr_programs == TV_NR_PROGRAMS)
		return TV_MAX_PROGRAMS;
	if (libs->nr_programs == TV_MAX_PROGRAMS)
		program = (struct tv_program){ TV_OTHER };
	libs->programs[libs->nr_programs] = program;
	libs->counts[libs->nr_programs] = -1;
	return libs->nr_programs++;
}

static u16 program_of(struct tv_libraries *libs, pid_t pid)
{
	struct tv_proc_status status;

	return program_named(libs, tv_proc_read_status(pid, &status) ? status.name : TV_OTHER);
}

/* Sealed, since one process that shrank it would crash the others. */
static int create_counts(void)
{
	const int fd = memfd_create("tracevet", MFD_CLOEXEC | MFD_ALLOW_SEALING);

	if (fd >= 0 && (ftruncate(fd, sizeof(struct tv_audit_counts)) ||
			fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK))) {
		close(fd);
		return -1;
	}
	return fd;
}

static int counts_of(struct tv_libraries *libs, pid_t pid)
{
	int *counts = &libs->counts[program_of(libs, pid)];

	if (*counts < 0)
		*counts = create_counts();
	return *counts;
}

static void note_libipt(struct tv_libraries *libs, const struct tv_binary *file, const char *reason)
{
	if (file->contents.libipt == TV_LIBIPT_STATIC)
		reason = "libipt is linked into it statically";
	if (file->contents.libipt != TV_LIBIPT_NONE)
		tv_coverage_gap(&libs->ipt, file, reason);
}

static int watch_libipt(struct tv_libraries *libs, pid_t pid, const struct tv_binary *file)
{
	const int counts = counts_of(libs, pid);

	if (counts < 0)
		tv_coverage_gap(&libs->ipt, file, "cannot make shared memory for its counts");
	else
		tv_coverage_add_process(&libs->ipt, pid);
	return counts;
}

static void note_uncounted(struct tv_libraries *libs, pid_t pid)
{
	struct tv_error reason;

	tv_error_set(&reason,
		     "%s loaded libipt with too few descriptors or too little memory to count in",
		     libs->programs[program_of(libs, pid)].name);
	tv_coverage_gap(&libs->ipt, NULL, reason.text);
	tv_coverage_remove_process(&libs->ipt, pid);
}

/* cuBLAS and its like each have a runtime for their own use, and return errors of their own. */
static void note_cudart(struct tv_libraries *libs, const struct tv_binary *file, const char *reason)
{
	const enum tv_cudart cudart = file->contents.cudart;

	if (cudart == TV_CUDART_STRIPPED)
		reason = "its static CUDA runtime is stripped of symbols";
	if (cudart == TV_CUDART_OLD)
		reason = "its CUDA runtime is older than 10.1, and numbers errors differently";
	if (cudart == TV_CUDART_STRIPPED && file->contents.is_library)
		tv_coverage_minor_gap(&libs->cuda, file, reason);
	else if (cudart != TV_CUDART_NONE)
		tv_coverage_gap(&libs->cuda, file, reason);
}

/* Returns the runtime's number if it is now probed in @pid, and otherwise 0. */
static u32 probe(struct tv_libraries *libs, pid_t pid, u16 program, struct tv_binary *file, int fd)
{
	struct tv_error err;
	const int runtime =
		file->runtime ? file->runtime : libs->prober->add(fd, &file->contents, &err);

	if (runtime > 0)
		file->runtime = runtime;
	if (runtime < 0 || libs->prober->attach(runtime, pid, program, &err)) {
		tv_coverage_gap(&libs->cuda, file, err.text);
		return 0;
	}
	tv_coverage_add_process(&libs->cuda, pid);
	return runtime;
}

static u32 watch_cudart(struct tv_libraries *libs, pid_t pid, struct tv_binary *file, int fd)
{
	const struct tv_binary *program;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/exe", pid);
	program = tv_binary_by_path(&libs->files, path);
	if (!program || !program->contents.is_go)
		return probe(libs, pid, program_of(libs, pid), file, fd);
	tv_coverage_gap(&libs->cuda, program, GO_PROGRAM);
	return 0;
}

bool tv_libraries_probe_static(struct tv_libraries *libs, pid_t pid, const char *name,
			       struct tv_binary *file, int fd)
{
	const struct tv_contents *contents = &file->contents;

	if (contents->libipt == TV_LIBIPT_STATIC)
		note_libipt(libs, file, NULL);
	return !contents->has_loader && contents->nr_calls &&
	       contents->cudart == TV_CUDART_PROBEABLE && !contents->is_go &&
	       probe(libs, pid, program_named(libs, basename(name)), file, fd);
}

static void probe_child(struct tv_libraries *libs, pid_t pid, u32 runtime)
{
	struct tv_error err;

	if (libs->prober->attach(runtime, pid, program_of(libs, pid), &err))
		tv_coverage_gap(&libs->cuda, NULL, err.text);
	else
		tv_coverage_add_process(&libs->cuda, pid);
}

int tv_libraries_answer(struct tv_libraries *libs, pid_t pid, struct tv_audit_message *message,
			struct tv_binary *file, int fd)
{
	const struct tv_audit_message request = *message;

	*message = (struct tv_audit_message){ .type = TV_AUDIT_REPLY };
	if (request.type == TV_AUDIT_FORKED && libs->cuda.method)
		probe_child(libs, pid, request.runtime);
	if (request.type == TV_AUDIT_UNCOUNTED && libs->ipt.method)
		note_uncounted(libs, pid);
	if (!file)
		return -1;

	if (file->contents.cudart == TV_CUDART_PROBEABLE)
		message->runtime = watch_cudart(libs, pid, file, fd);
	else
		note_cudart(libs, file, NULL);
	if (request.type == TV_AUDIT_LOADED_LIBIPT && libs->ipt.method)
		return watch_libipt(libs, pid, file);
	note_libipt(libs, file, "the shim could not wrap this copy of libipt");
	return message->runtime ? counts_of(libs, pid) : -1;
}

bool tv_libraries_are_in(const struct tv_binary *file)
{
	return file->contents.libipt != TV_LIBIPT_NONE || file->contents.cudart != TV_CUDART_NONE;
}

void tv_libraries_missed(struct tv_libraries *libs, const struct tv_binary *file, enum tv_miss miss)
{
	static const char *const reasons[] = {
		[TV_MISS_NO_SHIM] =
			"its process ran without the shim (it is static, lost its environment, or is in a container)",
		[TV_MISS_UNSENT] =
			"the shim could not pass it to tracevet, as when descriptors run out",
		[TV_MISS_LEFT_RUNNING] = "its process was still running when the command ended",
	};

	note_libipt(libs, file, reasons[miss]);
	note_cudart(libs, file, file->contents.is_go ? GO_PROGRAM : reasons[miss]);
}

static void note_still_mapped(void *arg, const struct tv_mapping *mapping, bool is_code)
{
	struct tv_libraries *libs = arg;
	const struct tv_binary *file = is_code ? tv_binary_by_mapping(&libs->files, mapping) : NULL;

	if (file)
		tv_libraries_missed(libs, file, TV_MISS_LEFT_RUNNING);
}

void tv_libraries_left_running(struct tv_libraries *libs, pid_t pid)
{
	struct tv_coverage *const coverages[] = { &libs->ipt, &libs->cuda };

	if (tv_proc_for_each_mapping(pid, note_still_mapped, libs))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(coverages); i++) {
		if (tv_coverage_has_process(coverages[i], pid))
			tv_coverage_gap(
				coverages[i], NULL,
				"a process that had loaded it was still running when the command ended");
	}
}

static bool were_watched(const struct tv_libraries *libs)
{
	return (!libs->ipt.method || libs->ipt.nr_processes) &&
	       (!libs->cuda.method || libs->cuda.nr_processes);
}

void tv_libraries_report_doubt(const struct tv_libraries *libs, struct tv_counters *set,
			       const char *name, const char *fmt, ...)
{
	struct tv_source *source = tv_counters_add_source(set, name, NULL, "");
	va_list args;

	if (!source)
		return;
	source->is_aside = were_watched(libs);
	va_start(args, fmt);
	tv_vappend(source->reason, sizeof(source->reason), fmt, args);
	va_end(args);
}

static int add_ipt_row(struct tv_counters *set, enum tv_domain domain, u32 code, u64 count,
		       const struct tv_program *program, enum tv_ipt_call call)
{
	struct tv_counter *row = count ? tv_counters_add(set, domain, code) : NULL;

	if (!row)
		return count ? -1 : 0;
	row->count = count;
	memcpy(row->program, program->name, sizeof(row->program));
	snprintf(row->function, sizeof(row->function), "%s", tv_ipt_call_name(call));
	return 0;
}

static int add_ipt_rows(const struct tv_ipt_counts *counts, const struct tv_program *program,
			struct tv_counters *set)
{
	int failed = 0;

	for (enum tv_ipt_call call = 0; call < TV_IPT_NR_CALLS; call++) {
		failed |= add_ipt_row(set, TV_DOMAIN_PT, TV_PT_OVF, counts[call].overflows, program,
				      call);
		for (u32 code = 0; code < ARRAY_SIZE(counts->errors); code++)
			failed |= add_ipt_row(set, TV_DOMAIN_IPT, code, counts[call].errors[code],
					      program, call);
	}
	return failed;
}

static int read_counts(struct tv_libraries *libs, u16 program, struct tv_counters *set)
{
	struct tv_audit_counts counts;

	if (pread(libs->counts[program], &counts, sizeof(counts), 0) != sizeof(counts))
		return -1;
	if (counts.unprobed_forks)
		tv_coverage_gap(
			&libs->cuda, NULL,
			"a forked child could not ask for its probes, as when descriptors run out");
	return libs->ipt.method ? add_ipt_rows(counts.ipt, &libs->programs[program], set) : 0;
}

int tv_libraries_read(struct tv_libraries *libs, struct tv_counters *set, struct tv_error *err)
{
	for (size_t i = 0; i < libs->nr_programs; i++) {
		if (libs->counts[i] >= 0 && read_counts(libs, i, set))
			return tv_fail(err, "cannot read the shim's counts: %m");
	}
	if (libs->cuda.method && libs->prober->read(set, libs->programs, &libs->cuda.missed, err))
		return -1;
	tv_coverage_report(&libs->ipt, set);
	tv_coverage_report(&libs->cuda, set);
	return 0;
}

void tv_libraries_close(const struct tv_libraries *libs)
{
	if (libs->cuda.method)
		libs->prober->close();
}
