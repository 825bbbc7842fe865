// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/directory.h"

/* Not the directory itself, which any user could lock to keep the daemon from starting. */
#define LOCK_NAME ".tracevetd.lock"

#define DRAFT_SIZE 64

int directory_open(struct directory *dir, const char *path, struct tv_error *err)
{
	*dir = (struct directory){ .path = path, .fd = -1, .lock_fd = -1 };
	if (!mkdir(path, 0755) || errno == EEXIST)
		dir->fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (dir->fd >= 0)
		dir->lock_fd =
			openat(dir->fd, LOCK_NAME, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	if (dir->lock_fd >= 0 && !flock(dir->lock_fd, LOCK_EX | LOCK_NB))
		return 0;
	if (errno == EWOULDBLOCK)
		tv_error_set(err, "%s: another tracevetd keeps this directory", path);
	else
		tv_error_set(err, "%s: %m", path);
	directory_close(dir);
	return -1;
}

void directory_close(struct directory *dir)
{
	if (dir->lock_fd >= 0)
		close(dir->lock_fd);
	if (dir->fd >= 0)
		close(dir->fd);
	dir->fd = dir->lock_fd = -1;
}

static int document_write(const struct document *doc, int fd)
{
	for (size_t done = 0; done < doc->size;) {
		const ssize_t written = write(fd, doc->text + done, doc->size - done);

		if (written < 0)
			return -1;
		done += written;
	}
	return 0;
}

/* It does not end in .prom, which node_exporter would read. */
static const char *draft_name(char draft[static DRAFT_SIZE], const char *name)
{
	snprintf(draft, DRAFT_SIZE, ".%s.new", name);
	return draft;
}

/* O_EXCL, because a link that someone left under the name must not lead root elsewhere. */
int directory_draft(const struct directory *dir, const char *name, mode_t mode)
{
	const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
	char draft[DRAFT_SIZE];
	const int fd = openat(dir->fd, draft_name(draft, name), flags, mode);

	if (fd < 0 && errno == EEXIST && !unlinkat(dir->fd, draft, 0))
		return openat(dir->fd, draft, flags, mode);
	return fd;
}

int directory_install(const struct directory *dir, const char *name)
{
	char draft[DRAFT_SIZE];

	return renameat(dir->fd, draft_name(draft, name), dir->fd, name);
}

void directory_discard(const struct directory *dir, const char *name)
{
	char draft[DRAFT_SIZE];

	unlinkat(dir->fd, draft_name(draft, name), 0);
}

bool directory_holds(int fd)
{
	struct stat st;

	return fd >= 0 && !fstat(fd, &st) && st.st_nlink;
}

static int write_draft(const struct directory *dir, const struct document *doc)
{
	const int fd = directory_draft(dir, doc->name, doc->is_private ? 0600 : 0644);
	int ret;

	if (fd < 0)
		return -1;
	ret = document_write(doc, fd);
	return close(fd) | ret;
}

static int reopen_if_removed(struct directory *dir, struct tv_error *err)
{
	if (directory_holds(dir->lock_fd))
		return 0;
	directory_close(dir);
	return directory_open(dir, dir->path, err);
}

int directory_publish(struct directory *dir, const struct document *docs, size_t count,
		      struct tv_error *err)
{
	size_t i;

	if (reopen_if_removed(dir, err))
		return -1;
	for (i = 0; i < count; i++) {
		if (write_draft(dir, &docs[i]))
			goto fail;
	}
	for (i = 0; i < count; i++) {
		if (directory_install(dir, docs[i].name))
			goto fail;
	}
	return 0;
fail:
	tv_error_set(err, "%s/%s: %m", dir->path, docs[i].name);
	for (i = 0; i < count; i++)
		directory_discard(dir, docs[i].name);
	return -1;
}
