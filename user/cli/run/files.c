// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fcntl.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/run/files.h"

static int compare_ids(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct file_id));
}

static struct file_id id_of(const struct stat *status)
{
	return (struct file_id){ status->st_dev, status->st_ino, status->st_size,
				 status->st_mtim.tv_sec, status->st_mtim.tv_nsec };
}

static struct file *find(const struct files *files, const struct stat *status)
{
	const struct file_id id = id_of(status);
	struct file *const *node = tfind(&id, &files->tree, compare_ids);

	return node ? *node : NULL;
}

static struct file *add(struct files *files, int fd, const struct stat *status)
{
	char link[32], path[PATH_MAX];
	struct file *file;
	ssize_t len;

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	len = readlink(link, path, sizeof(path));
	file = len > 0 ? calloc(1, sizeof(*file) + len + 1) : NULL;
	if (!file)
		return NULL;
	file->id = id_of(status);
	memcpy(file->path, path, len);
	if (!tsearch(file, &files->tree, compare_ids)) {
		free(file);
		return NULL;
	}
	tv_contents_read(&file->contents, fd, file->path, files->wanted);
	return file;
}

struct file *files_by_fd(struct files *files, int fd)
{
	struct stat status;
	struct file *file;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		return NULL;
	file = find(files, &status);
	return file ? file : add(files, fd, &status);
}

struct file *files_by_path(struct files *files, const char *path)
{
	struct stat status;
	struct file *file;
	int fd;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return NULL;
	file = find(files, &status);
	if (file)
		return file;
	fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	file = files_by_fd(files, fd);
	close(fd);
	return file;
}
