// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/base/sysfs.h"
#include "lib/job/proc.h"

/* The fields of /proc/PID/stat, as proc(5) numbers them. */
enum stat_field {
	STAT_PARENT = 4,
	STAT_USER_TIME = 14,
	STAT_CHILDREN_SYSTEM_TIME = 17,
	STAT_START_TIME = 22,
};

bool tv_proc_read_status(pid_t pid, struct tv_proc_status *status)
{
	u64 fields[STAT_START_TIME + 1];
	char text[512], *name, *rest;

	tv_sysfs_read(text, sizeof(text), "/proc/%d/stat", pid);
	name = strchr(text, '(');
	rest = strrchr(text, ')');
	if (!name || !rest || strlen(rest) < strlen(") S"))
		return false;
	*status = (struct tv_proc_status){ .state = rest[strlen(") ")] };
	snprintf(status->name, sizeof(status->name), "%.*s", (int)(rest - name - 1), name + 1);
	rest += strlen(") S");
	for (size_t i = STAT_PARENT; i < ARRAY_SIZE(fields); i++)
		fields[i] = strtoull(rest, &rest, 10);
	for (size_t i = STAT_USER_TIME; i <= STAT_CHILDREN_SYSTEM_TIME; i++)
		status->cpu_ticks += fields[i];
	status->parent = fields[STAT_PARENT];
	status->start_ticks = fields[STAT_START_TIME];
	return true;
}

void tv_proc_for_each_thread(pid_t pid, tv_proc_task_call *call, void *arg)
{
	struct dirent **entries;
	char path[32];
	int count;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	count = scandir(path, &entries, NULL, NULL);
	if (count < 0)
		return;
	for (int i = 0; i < count; i++) {
		if (*entries[i]->d_name != '.')
			call(arg, atoi(entries[i]->d_name));
		free(entries[i]);
	}
	free(entries);
}

/* The file is closed before it is used, since a caller may recurse, or be short of descriptors. */
static char *read_whole(pid_t thread, const char *name)
{
	char path[64], *text = NULL;
	size_t room;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", thread, thread, name);
	file = fopen(path, "re");
	if (!file)
		return NULL;
	if (getdelim(&text, &room, '\0', file) < 0 && text)
		*text = '\0';
	fclose(file);
	return text;
}

bool tv_proc_for_each_child(pid_t thread, tv_proc_task_call *call, void *arg)
{
	char *text = read_whole(thread, "children"), *rest = text;

	if (!text)
		return false;
	for (pid_t child; (child = strtol(rest, &rest, 10));)
		call(arg, child);
	free(text);
	return true;
}

bool tv_proc_for_each_mapping(pid_t pid, tv_proc_mapping_call *call, void *arg)
{
	char *text = read_whole(pid, "maps"), *rest = text;

	if (!text)
		return false;
	for (const char *line; (line = strsep(&rest, "\n"));) {
		struct tv_mapping mapping = { .pid = pid };
		char execute;
		int path_at;

		if (sscanf(line, "%llx-%llx %*2c%c%*c %*s %*s %llu %n", &mapping.start,
			   &mapping.end, &execute, &mapping.inode, &path_at) != 4 ||
		    !mapping.inode)
			continue;
		mapping.path = line + path_at;
		call(arg, &mapping, execute == 'x');
	}
	free(text);
	return true;
}
