// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/run/sightings.h"

#define SOURCE "mappings"

/* A file that has a library in it, or could have. */
struct sighting {
	struct sighting *next;
	const struct file *file;
	bool is_announced;
};

/* It lasts from a fork or exec to the next exec or the end. */
struct process {
	pid_t pid;
	struct sightings *owner;
	struct sighting *files;
	bool has_shim;
	char starting[PROC_NAME_SIZE]; /* its name, from exec until it maps something */
};

static int compare_pids(const void *a, const void *b)
{
	return *(const pid_t *)a - *(const pid_t *)b;
}

static struct process *find_process(const struct sightings *sightings, pid_t pid)
{
	struct process *const *node = tfind(&pid, &sightings->processes, compare_pids);

	return node ? *node : NULL;
}

static struct process *get_process(struct sightings *sightings, pid_t pid)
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

static void note_missed(struct sightings *sightings, const struct file *file, enum miss miss)
{
	if (libraries_are_in(file))
		libraries_missed(sightings->libs, file, miss);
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
			note_missed(process->owner, sighting->file, MISS_NO_SHIM);
	}
	free(process);
}

static void forget_process(struct sightings *sightings, pid_t pid)
{
	struct process *process = find_process(sightings, pid);

	if (process) {
		tdelete(process, &sightings->processes, compare_pids);
		close_process(process);
	}
}

/* mprotect() tells of a file again, long after it was announced. */
static void add_sighting(struct process *process, const struct file *file)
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
static void note_mapped(void *arg, const struct mapping *mapping)
{
	struct sightings *sightings = arg;
	struct process *process = get_process(sightings, mapping->pid);
	const struct file *file;

	if (!process)
		return;
	*process->starting = '\0';
	if (!mapping->inode)
		return;
	file = files_by_mapping(&sightings->libs->files, mapping);
	if (!file)
		sightings->is_out_of_memory = true;
	else if (mapping->pid == sightings->static_pid && file == sightings->static_file)
		return;
	else if (libraries_are_in(file) || (file->is_unread && !process->has_shim))
		add_sighting(process, file);
}

static void note_forked(void *arg, pid_t parent_pid, pid_t child_pid)
{
	struct sightings *sightings = arg;
	const struct process *parent = find_process(sightings, parent_pid);
	struct process *child;

	if (parent_pid == sightings->static_pid)
		coverage_gap(&sightings->libs->cuda, sightings->static_file,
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
	struct sightings *sightings = arg;
	const struct process *process = find_process(sightings, pid);

	if (process && !*sightings->privileged)
		memcpy(sightings->privileged, process->starting, sizeof(sightings->privileged));
	forget_process(sightings, pid);
}

void sightings_open(struct sightings *sightings, struct libraries *libs, int epoll)
{
	sightings->libs = libs;
	mappings_open(&sightings->mappings, epoll, &sightings->no_mappings);
}

void sightings_update(struct sightings *sightings)
{
	static const struct mapping_calls calls = {
		.mapped = note_mapped,
		.forked = note_forked,
		.executed = note_executed,
		.ended = note_ended,
	};

	mappings_drain(&sightings->mappings, &calls, sightings);
}

void sightings_expect_static(struct sightings *sightings, pid_t pid, const struct file *file)
{
	sightings->static_pid = pid;
	sightings->static_file = file;
}

/* The shim announces each file before the next is mapped, so an unread one can only be this one. */
void sightings_announced(struct sightings *sightings, pid_t pid, const struct file *file)
{
	struct process *process;

	sightings_update(sightings);
	process = find_process(sightings, pid);
	if (!process)
		return;
	process->has_shim = true;
	for (struct sighting *sighting = process->files; sighting; sighting = sighting->next)
		sighting->is_announced |= sighting->file == file || sighting->file->is_unread;
}

struct unsent {
	struct files *files;
	u64 address;
	const struct file *file;
};

static void find_unsent(void *arg, const struct mapping *mapping, bool is_code)
{
	struct unsent *unsent = arg;

	(void)is_code;
	if (unsent->address >= mapping->start && unsent->address < mapping->end)
		unsent->file = files_by_mapping(unsent->files, mapping);
}

void sightings_unsent(struct sightings *sightings, pid_t pid, u64 address)
{
	struct unsent unsent = { .files = &sightings->libs->files, .address = address };

	proc_for_each_mapping(pid, find_unsent, &unsent);
	if (!unsent.file)
		return;
	note_missed(sightings, unsent.file, MISS_UNSENT);
	sightings_announced(sightings, pid, unsent.file);
}

void sightings_close(struct sightings *sightings)
{
	sightings_update(sightings);
	tdestroy(sightings->processes, close_process);
	sightings->processes = NULL;
}

void sightings_report(const struct sightings *sightings, struct tv_counters *set)
{
	const struct libraries *libs = sightings->libs;

	if (*sightings->no_mappings.text)
		libraries_report_doubt(
			libs, set, SOURCE,
			"a static program, or one that lost its environment, could go unnoticed: %s",
			sightings->no_mappings.text);
	if (mappings_are_incomplete(&sightings->mappings) || sightings->is_out_of_memory)
		tv_counters_add_source(
			set, SOURCE, NULL,
			"records of what the job loaded were lost, so a process without the shim could go unnoticed");
	if (*sightings->privileged)
		libraries_report_doubt(
			libs, set, SOURCE,
			"%s is set-user-ID or the like, so the kernel hides what it and its children load",
			sightings->privileged);
	if (sightings->unread)
		libraries_report_doubt(
			libs, set, SOURCE,
			"a process without the shim ran a file that tracevet could not read: %s",
			sightings->unread->path);
}
