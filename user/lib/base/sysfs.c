// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <glob.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/base/sysfs.h"

bool tv_sysfs_read(char *buf, size_t size, const char *path_fmt, ...)
{
	char path[PATH_MAX];
	va_list args;
	FILE *file;
	size_t len;

	va_start(args, path_fmt);
	vsnprintf(path, sizeof(path), path_fmt, args);
	va_end(args);
	*buf = '\0';
	file = fopen(path, "re");
	if (!file)
		return false;
	len = fread(buf, 1, size - 1, file);
	fclose(file);
	for (size_t i = 0; i < len; i++)
		buf[i] = buf[i] ? buf[i] : '\n';
	while (len && buf[len - 1] == '\n')
		len--;
	buf[len] = '\0';
	return true;
}

s64 tv_sysfs_number(const char *path, s64 otherwise)
{
	char text[32];

	tv_sysfs_read(text, sizeof(text), "%s", path);
	return *text ? strtoll(text, NULL, 10) : otherwise;
}

static bool file_contains(const char *path, const char *part)
{
	FILE *file = fopen(path, "re");
	bool found = false;
	char *line = NULL;
	size_t room;
	ssize_t len;

	if (!file)
		return false;
	while (!found && (len = getline(&line, &room, file)) > 0)
		found = memmem(line, len, part, strlen(part));
	free(line);
	fclose(file);
	return found;
}

bool tv_sysfs_contains(const char *pattern, const char *part)
{
	bool found = false;
	glob_t paths;

	if (glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &paths))
		return false;
	for (size_t i = 0; !found && i < paths.gl_pathc; i++)
		found = !part || file_contains(paths.gl_pathv[i], part);
	globfree(&paths);
	return found;
}

bool tv_sysfs_exists(const char *pattern)
{
	return tv_sysfs_contains(pattern, NULL);
}
