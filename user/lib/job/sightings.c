// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/job/sightings.h"

#define SOURCE "mappings"

/* A file that has a library in it, or could have. */
struct sighting {
	struct sighting *next;
	const struct tv_binary *file;
	bool is_announced;
};

/* It lasts from a fork or exec to the next exec or the end. */
struct process {
	pid_t pid;
	struct tv_sightings *owner;
	struct sighting *files;
	bool has_shim;
	char starting[TV_PROC_NAME_SIZE]; /* its name, from exec until it maps something */
};

static int compare_pids(const void *a, const void *b)
{
	return *(const pid_t *)a - *(const pid_t *)b;
}

static struct process *find_process(const struct tv_sightings *sightings, pid_t pid)
{
	struct process *const *node = tfind(&pid, &sightings->processes, compare_pids);

	return node ? *node : NULL;
}

static struct process *get_process(struct tv_sightings *sightings, pid_t pid)
{
	struct process *process = find_process(sightings, pid);

	if (process)
		return process;
	process = malloc(sizeof(*process));
	if (process) {
		*process = (struct process){ .pid = pid, .owner = sightings };
		if (tsearch(process, &sightings->processes, compare_pids))
			return process;
	}
	free(process);
	sightings->is_out_of_memory = true;
	return NULL;
}

static void note_missed(struct tv_sightings *sightings, const struct tv_binary *file,
			enum tv_miss miss)
{
	if (tv_libraries_are_in(file))
		tv_libraries_missed(sightings->libs, file, miss);
	else if (file->is_unread && !sightings->unread)
		sightings->unread = file;
}

/* What the shim has not announced by now, it never will. */
static void close_process(void *arg)
{
	struct process *process = arg;

	for (struct sighting *sighting; (sighting = process->files); free(sighting)) {
		process->files = sighting->next;
		if (!sighting->is_announced)
			note_missed(process->owner, sighting->file, TV_MISS_NO_SHIM);
	}
	free(process);
}

static void forget_process(struct tv_sightings *sightings, pid_t pid)
{
	struct process *process = find_process(sightings, pid);

	if (process) {
		tdelete(process, &sightings->processes, compare_pids);
		close_process(process);
	}
}

/* mprotect() tells of a file again, long after it was announced. */
static void add_sighting(struct process *process, const struct tv_binary *file)
{
	struct sighting *sighting;

	for (sighting = process->files; sighting; sighting = sighting->next) {
		if (sighting->file == file)
			return;
	}
	sighting = malloc(sizeof(*sighting));
	if (!sighting) {
		process->owner->is_out_of_memory = true;
		return;
	}
	*sighting = (struct sighting){ .next = process->files, .file = file };
	process->files = sighting;
}

/* Where there is a shim, a file that only the kernel tells of is libc or a compiler's output. */
static void note_mapped(void *arg, const struct tv_mapping *mapping)
{
	struct tv_sightings *sightings = arg;
	struct process *process = get_process(sightings, mapping->pid);
	const struct tv_binary *file;

	if (!process)
		return;
	*process->starting = '\0';
	if (!mapping->inode)
		return;
	file = tv_binary_by_mapping(&sightings->libs->files, mapping);
	if (!file)
		sightings->is_out_of_memory = true;
	else if (mapping->pid == sightings->static_pid && file == sightings->static_file)
		return;
	else if (tv_libraries_are_in(file) || (file->is_unread && !process->has_shim))
		add_sighting(process, file);
}

static void note_forked(void *arg, pid_t parent_pid, pid_t child_pid)
{
	struct tv_sightings *sightings = arg;
	const struct process *parent = find_process(sightings, parent_pid);
	struct process *child;

	if (parent_pid == sightings->static_pid)
		tv_coverage_gap(&sightings->libs->cuda, sightings->static_file,
				"it is static, so its children are not probed");
	forget_process(sightings, child_pid);
	child = parent && parent->has_shim ? get_process(sightings, child_pid) : NULL;
	if (child)
		child->has_shim = true;
}

static void note_executed(void *arg, pid_t pid, const char *name)
{
	struct process *process;

	forget_process(arg, pid);
	process = get_process(arg, pid);
	if (process)
		snprintf(process->starting, sizeof(process->starting), "%s", name);
}

/*
 * The kernel takes its events from a process that gains privilege, after it has told the new name
 * and before it maps the program. That reads as an exit.
 */
static void note_ended(void *arg, pid_t pid)
{
	struct tv_sightings *sightings = arg;
	const struct process *process = find_process(sightings, pid);

	if (process && !*sightings->privileged)
		memcpy(sightings->privileged, process->starting, sizeof(sightings->privileged));
	forget_process(sightings, pid);
}

void tv_sightings_open(struct tv_sightings *sightings, struct tv_libraries *libs, int epoll)
{
	sightings->libs = libs;
	tv_mappings_open(&sightings->mappings, epoll, &sightings->no_mappings);
}

void tv_sightings_update(struct tv_sightings *sightings)
{
	static const struct tv_mapping_calls calls = {
		.mapped = note_mapped,
		.forked = note_forked,
		.executed = note_executed,
		.ended = note_ended,
	};

	tv_mappings_drain(&sightings->mappings, &calls, sightings);
}

void tv_sightings_expect_static(struct tv_sightings *sightings, pid_t pid,
				const struct tv_binary *file)
{
	sightings->static_pid = pid;
	sightings->static_file = file;
}

/* The shim announces each file before the next is mapped, so an unread one can only be this one. */
void tv_sightings_announced(struct tv_sightings *sightings, pid_t pid, const struct tv_binary *file)
{
	struct process *process;

	tv_sightings_update(sightings);
	process = find_process(sightings, pid);
	if (!process)
		return;
	process->has_shim = true;
	for (struct sighting *sighting = process->files; sighting; sighting = sighting->next)
		sighting->is_announced |= sighting->file == file || sighting->file->is_unread;
}

struct unsent {
	struct tv_binaries *files;
	u64 address;
	const struct tv_binary *file;
};

static void find_unsent(void *arg, const struct tv_mapping *mapping, bool is_code)
{
	struct unsent *unsent = arg;

	(void)is_code;
	if (unsent->address >= mapping->start && unsent->address < mapping->end)
		unsent->file = tv_binary_by_mapping(unsent->files, mapping);
}

void tv_sightings_unsent(struct tv_sightings *sightings, pid_t pid, u64 address)
{
	struct unsent unsent = { .files = &sightings->libs->files, .address = address };

	tv_proc_for_each_mapping(pid, find_unsent, &unsent);
	if (!unsent.file)
		return;
	note_missed(sightings, unsent.file, TV_MISS_UNSENT);
	tv_sightings_announced(sightings, pid, unsent.file);
}

void tv_sightings_close(struct tv_sightings *sightings)
{
	tv_sightings_update(sightings);
	tdestroy(sightings->processes, close_process);
	sightings->processes = NULL;
}

void tv_sightings_report(const struct tv_sightings *sightings, struct tv_counters *set)
{
	const struct tv_libraries *libs = sightings->libs;

	if (*sightings->no_mappings.text)
		tv_libraries_report_doubt(
			libs, set, SOURCE,
			"a static program, or one that lost its environment, could go unnoticed: %s",
			sightings->no_mappings.text);
	if (tv_mappings_are_incomplete(&sightings->mappings) || sightings->is_out_of_memory)
		tv_counters_add_source(
			set, SOURCE, NULL,
			"records of what the job loaded were lost, so a process without the shim could go unnoticed");
	if (*sightings->privileged)
		tv_libraries_report_doubt(
			libs, set, SOURCE,
			"%s is set-user-ID or the like, so the kernel hides what it and its children load",
			sightings->privileged);
	if (sightings->unread)
		tv_libraries_report_doubt(
			libs, set, SOURCE,
			"a process without the shim ran a file that tracevet could not read: %s",
			sightings->unread->path);
}
