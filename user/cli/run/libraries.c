// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/run/job.h"
#include "cli/run/libraries.h"
#include "lib/base/plugin.h"

#define GO_PROGRAM "return probes can crash a Go program"
#define NO_SHIM "its process ran without the shim (it is static, or lost its environment)"

static void open_cuda(struct libraries *libs)
{
	struct tv_error err;

	libs->prober = tv_plugin_load(TV_CUDA_PLUGIN, TV_CUDA_SYMBOL, &err);
	if (libs->prober)
		libs->cuda.method = libs->prober->open(&err);
	if (libs->cuda.method)
		libs->files.wanted |= TV_WANT_CUDART;
	else
		coverage_gap(&libs->cuda, NULL, err.text);
}

bool libraries_open(struct libraries *libs, unsigned int wanted, const char *obstacle)
{
	libs->ipt.domain = TV_DOMAIN_IPT;
	libs->cuda.domain = TV_DOMAIN_CUDA;
	if (wanted & TV_WANT_LIBIPT && obstacle) {
		coverage_gap(&libs->ipt, NULL, obstacle);
	} else if (wanted & TV_WANT_LIBIPT) {
		libs->ipt.method = "ld_audit";
		libs->files.wanted |= TV_WANT_LIBIPT;
	}
	if (wanted & TV_WANT_CUDART && obstacle)
		coverage_gap(&libs->cuda, NULL, obstacle);
	else if (wanted & TV_WANT_CUDART)
		open_cuda(libs);
	return libs->files.wanted;
}

static u16 program_named(struct libraries *libs, const char *name)
{
	struct tv_program program = { "" };

	snprintf(program.name, sizeof(program.name), "%s", name);
	for (size_t i = 0; i < libs->nr_programs; i++) {
		if (!strcmp(libs->programs[i].name, program.name))
			return i;
	}
	if (libs->nr_programs == NR_PROGRAMS)
		return TV_MAX_PROGRAMS;
	if (libs->nr_programs == TV_MAX_PROGRAMS)
		program = (struct tv_program){ TV_OTHER };
	libs->programs[libs->nr_programs] = program;
	libs->ipt_counts[libs->nr_programs] = -1;
	return libs->nr_programs++;
}

static u16 program_of(struct libraries *libs, pid_t pid)
{
	char name[TV_PROGRAM_SIZE] = TV_OTHER;

	job_program_name(pid, name, sizeof(name));
	return program_named(libs, name);
}

/* Sealed, since one process that shrank it would crash the others. */
static int create_counts(void)
{
	const int fd = memfd_create("tracevet", MFD_CLOEXEC | MFD_ALLOW_SEALING);

	if (fd >= 0 &&
	    (ftruncate(fd, TV_IPT_COUNTS_SIZE) || fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK))) {
		close(fd);
		return -1;
	}
	return fd;
}

static void note_libipt(struct libraries *libs, const struct file *file, const char *reason)
{
	if (file->contents.libipt == TV_LIBIPT_STATIC)
		reason = "libipt is linked into it statically";
	if (file->contents.libipt != TV_LIBIPT_NONE)
		coverage_gap(&libs->ipt, file, reason);
}

static int watch_libipt(struct libraries *libs, pid_t pid, const struct file *file)
{
	int *counts = &libs->ipt_counts[program_of(libs, pid)];

	if (*counts < 0)
		*counts = create_counts();
	if (*counts < 0)
		coverage_gap(&libs->ipt, file, "cannot make shared memory for its counts");
	else
		libs->ipt.has_watched = true;
	return *counts;
}

static void note_cudart(struct libraries *libs, const struct file *file, const char *reason)
{
	if (file->contents.cudart == TV_CUDART_STRIPPED)
		reason = "its static CUDA runtime is stripped of symbols";
	if (file->contents.cudart == TV_CUDART_OLD)
		reason = "its CUDA runtime is older than 10.1, and numbers errors differently";
	if (file->contents.cudart != TV_CUDART_NONE)
		coverage_gap(&libs->cuda, file, reason);
}

/* Returns the runtime's number if it is now probed in @pid, and otherwise 0. */
static u32 probe(struct libraries *libs, pid_t pid, u16 program, struct file *file, int fd)
{
	struct tv_error err;
	const int runtime =
		file->runtime ? file->runtime : libs->prober->add(fd, &file->contents, &err);

	if (runtime > 0)
		file->runtime = runtime;
	if (runtime < 0 || libs->prober->attach(runtime, pid, program, &err)) {
		coverage_gap(&libs->cuda, file, err.text);
		return 0;
	}
	libs->cuda.has_watched = true;
	return runtime;
}

static u32 watch_cudart(struct libraries *libs, pid_t pid, struct file *file, int fd)
{
	const struct file *program;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/exe", pid);
	program = files_by_path(&libs->files, path);
	if (!program || !program->contents.is_go)
		return probe(libs, pid, program_of(libs, pid), file, fd);
	coverage_gap(&libs->cuda, program, GO_PROGRAM);
	return 0;
}

bool libraries_probe_static(struct libraries *libs, pid_t pid, const char *name, struct file *file,
			    int fd)
{
	const struct tv_contents *contents = &file->contents;

	if (contents->libipt == TV_LIBIPT_STATIC)
		note_libipt(libs, file, NULL);
	return !contents->has_loader && contents->cudart == TV_CUDART_PROBEABLE &&
	       !contents->is_go && probe(libs, pid, program_named(libs, basename(name)), file, fd);
}

int libraries_answer(struct libraries *libs, pid_t pid, struct tv_audit_message *message,
		     struct file *file, int fd)
{
	const struct tv_audit_message request = *message;
	struct tv_error err;

	*message = (struct tv_audit_message){ .type = TV_AUDIT_REPLY };
	if (request.type == TV_AUDIT_FORKED && libs->cuda.method &&
	    libs->prober->attach(request.runtime, pid, program_of(libs, pid), &err))
		coverage_gap(&libs->cuda, NULL, err.text);
	if (!file)
		return -1;

	if (file->contents.cudart == TV_CUDART_PROBEABLE)
		message->runtime = watch_cudart(libs, pid, file, fd);
	else
		note_cudart(libs, file, NULL);
	if (request.type == TV_AUDIT_LOADED_LIBIPT && libs->ipt.method)
		return watch_libipt(libs, pid, file);
	note_libipt(libs, file, "the shim could not wrap this copy of libipt");
	return -1;
}

bool libraries_are_in(const struct file *file)
{
	return file->contents.libipt != TV_LIBIPT_NONE || file->contents.cudart != TV_CUDART_NONE;
}

void libraries_missed(struct libraries *libs, const struct file *file)
{
	note_libipt(libs, file, NO_SHIM);
	note_cudart(libs, file, file->contents.is_go ? GO_PROGRAM : NO_SHIM);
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

static int read_ipt(int fd, const struct tv_program *program, struct tv_counters *set)
{
	struct tv_ipt_counts counts[TV_IPT_NR_CALLS];
	int failed = 0;

	if (pread(fd, counts, sizeof(counts), 0) != sizeof(counts))
		return -1;
	for (enum tv_ipt_call call = 0; call < TV_IPT_NR_CALLS; call++) {
		failed |= add_ipt_row(set, TV_DOMAIN_PT, TV_PT_OVF, counts[call].overflows, program,
				      call);
		for (u32 code = 0; code < ARRAY_SIZE(counts->errors); code++)
			failed |= add_ipt_row(set, TV_DOMAIN_IPT, code, counts[call].errors[code],
					      program, call);
	}
	return failed;
}

int libraries_read(struct libraries *libs, struct tv_counters *set, struct tv_error *err)
{
	for (size_t i = 0; i < libs->nr_programs; i++) {
		if (libs->ipt_counts[i] >= 0 &&
		    read_ipt(libs->ipt_counts[i], &libs->programs[i], set))
			return tv_fail(err, "cannot read the libipt counts: %m");
	}
	if (libs->cuda.method && libs->prober->read(set, libs->programs, &libs->cuda.missed, err))
		return -1;
	coverage_report(&libs->ipt, set);
	coverage_report(&libs->cuda, set);
	return 0;
}

void libraries_close(const struct libraries *libs)
{
	if (libs->cuda.method)
		libs->prober->close();
}
