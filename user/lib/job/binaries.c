// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fcntl.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/job/binaries.h"

static int compare_ids(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct tv_file_id));
}

static struct tv_file_id id_of(const struct stat *status)
{
	return (struct tv_file_id){ status->st_dev, status->st_ino, status->st_size,
				    status->st_mtim.tv_sec, status->st_mtim.tv_nsec };
}

static struct tv_binary *find(const struct tv_binaries *files, const struct stat *status)
{
	const struct tv_file_id id = id_of(status);
	struct tv_binary *const *node = tfind(&id, &files->tree, compare_ids);

	return node ? *node : NULL;
}

static struct tv_binary *create(const char *path, size_t len)
{
	struct tv_binary *file = calloc(1, sizeof(*file) + len + 1);

	if (file)
		memcpy(file->path, path, len);
	return file;
}

static struct tv_binary *add(struct tv_binaries *files, int fd, const struct stat *status)
{
	char link[32], path[PATH_MAX];
	struct tv_binary *file;
	ssize_t len;

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	len = readlink(link, path, sizeof(path));
	file = len > 0 ? create(path, len) : NULL;
	if (!file)
		return NULL;
	file->id = id_of(status);
	if (!tsearch(file, &files->tree, compare_ids)) {
		free(file);
		return NULL;
	}
	tv_contents_read(&file->contents, fd, file->path, files->wanted);
	return file;
}

struct tv_binary *tv_binary_by_fd(struct tv_binaries *files, int fd)
{
	struct stat status;
	struct tv_binary *file;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		return NULL;
	file = find(files, &status);
	return file ? file : add(files, fd, &status);
}

struct tv_binary *tv_binary_by_path(struct tv_binaries *files, const char *path)
{
	struct stat status;
	struct tv_binary *file;
	int fd;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return NULL;
	file = find(files, &status);
	if (file)
		return file;
	fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	file = tv_binary_by_fd(files, fd);
	close(fd);
	return file;
}

static int compare_paths(const void *left, const void *right)
{
	const struct tv_binary *a = left, *b = right;

	return strcmp(a->path, b->path);
}

static struct tv_binary *add_unread(struct tv_binaries *files, const char *path)
{
	struct tv_binary *file = create(path, strlen(path));
	struct tv_binary *const *node = file ? tsearch(file, &files->unread, compare_paths) : NULL;

	if (!node || *node != file) {
		free(file);
		return node ? *node : NULL;
	}
	file->is_unread = true;
	tv_contents_guess(&file->contents, path, files->wanted);
	return file;
}

/* On Btrfs and overlays, stat() gives a device of its own, and may mark the inode's high bits. */
static struct tv_binary *by_inode(struct tv_binaries *files, const char *path, u64 inode)
{
	struct tv_binary *file = tv_binary_by_path(files, path);

	return file && (u32)file->id.inode == (u32)inode ? file : NULL;
}

struct tv_binary *tv_binary_by_mapping(struct tv_binaries *files, const struct tv_mapping *mapping)
{
	struct tv_binary *file = by_inode(files, mapping->path, mapping->inode);
	char path[PATH_MAX + 32];

	if (!file) {
		snprintf(path, sizeof(path), "/proc/%d/root%s", mapping->pid, mapping->path);
		file = by_inode(files, path, mapping->inode);
	}
	if (!file) {
		snprintf(path, sizeof(path), "/proc/%d/map_files/%llx-%llx", mapping->pid,
			 mapping->start, mapping->end);
		file = by_inode(files, path, mapping->inode);
	}
	return file ? file : add_unread(files, mapping->path);
}
