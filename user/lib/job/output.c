// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/append.h"
#include "lib/base/clock.h"
#include "lib/base/sysfs.h"
#include "lib/job/output.h"
#include "lib/perfdata/cmdline.h"

#define PERF_EVENT "anon_inode:[perf_event]"
#define DELETED " (deleted)"
#define MAX_ANCESTORS 8

static void read_link(int dir, const char *name, char target[static PATH_MAX])
{
	const ssize_t len = readlinkat(dir, name, target, PATH_MAX - 1);

	target[len < 0 ? 0 : len] = '\0';
}

void tv_output_path(int fd, char path[static PATH_MAX])
{
	struct stat status;
	char link[32];
	size_t len;

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	read_link(AT_FDCWD, link, path);
	len = strlen(path);
	if (!fstat(fd, &status) && !status.st_nlink && len > strlen(DELETED))
		path[len - strlen(DELETED)] = '\0';
}

bool tv_output_is_recording(int fd)
{
	u8 start[TV_PERF_MAGIC_SIZE];

	return pread(fd, start, sizeof(start), 0) == sizeof(start) && tv_perf_is_magic(start);
}

/* perf maps its rings before it writes the header, and writes the start of that last. */
static bool may_become_recording(int fd)
{
	u64 start = 0;

	return pread(fd, &start, sizeof(start), 0) >= 0 && (!start || tv_output_is_recording(fd));
}

/* Takes over @fd. @path leads to it from here, and is written to. */
static void hold(struct tv_outputs *outputs, int fd, char *path)
{
	if (outputs->count == TV_MAX_OUTPUTS || !may_become_recording(fd)) {
		close(fd);
		return;
	}
	outputs->file[outputs->count++] = (struct tv_output){
		.fd = fd,
		.dir_fd = open(dirname(path), O_PATH | O_DIRECTORY | O_CLOEXEC),
	};
}

/* The link has the mode with which the file was opened. Returns an errno, or 0. */
static int take_descriptor(struct tv_outputs *outputs, pid_t pid, int dir, const char *name,
			   const char *target)
{
	char path[PATH_MAX + 32];
	struct stat link, file;
	int fd;

	if (fstatat(dir, name, &link, AT_SYMLINK_NOFOLLOW) || !(link.st_mode & S_IWUSR) ||
	    fstatat(dir, name, &file, 0) || !S_ISREG(file.st_mode))
		return 0;
	fd = openat(dir, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return errno;
	snprintf(path, sizeof(path), "/proc/%d/root%s", pid, target);
	hold(outputs, fd, path);
	return 0;
}

static bool records_through(const char *target)
{
	const char *const name = strrchr(target, '/') ?: "";

	return !strcmp(target, PERF_EVENT) || !strcmp(name, "/trace_pipe") ||
	       !strcmp(name, "/trace_pipe_raw");
}

/*
 * Returns an errno: ESRCH if the process has no event or pipe, at the end. perf closes its recording
 * before its events, so otherwise the list was made in time. @outputs may be NULL.
 */
static int list_descriptors(struct tv_outputs *outputs, pid_t pid)
{
	char path[PATH_MAX], event[NAME_MAX + 1] = "";
	const struct dirent *entry;
	int error = 0;
	DIR *dir;

	snprintf(path, sizeof(path), "/proc/%d/fd", pid);
	dir = opendir(path);
	if (!dir)
		return errno == ENOENT ? ESRCH : errno;
	while ((entry = readdir(dir))) {
		errno = 0;
		read_link(dirfd(dir), entry->d_name, path);
		if (errno == EACCES)
			error = errno;
		else if (records_through(path))
			snprintf(event, sizeof(event), "%s", entry->d_name);
		else if (outputs && *path == '/')
			error = take_descriptor(outputs, pid, dirfd(dir), entry->d_name, path) ?:
					error;
	}
	read_link(dirfd(dir), event, path);
	closedir(dir);
	return error ?: records_through(path) ? 0 : ESRCH;
}

bool tv_is_recording(pid_t pid)
{
	char maps[32];

	snprintf(maps, sizeof(maps), "/proc/%d/maps", pid);
	return list_descriptors(NULL, pid) != ESRCH || tv_sysfs_contains(maps, PERF_EVENT);
}

/* Where `perf record` says that it writes to, or "" if that is no file or is not known. */
static void output_option(pid_t pid, char path[static PATH_MAX])
{
	char command[8192];
	struct tv_perf_info info = { .command = command };
	const char *option;

	tv_sysfs_read(command, sizeof(command), "/proc/%d/cmdline", pid);
	info.command_size = strlen(command) + 1;
	for (char *at = command; (at = strchr(at, '\n'));)
		*at++ = '\0';
	option = tv_perf_is_record_command(&info) ? tv_perf_option(&info, 'o') ?: "perf.data" : "";
	snprintf(path, PATH_MAX, "%s", option);
}

/* The nearest process, from @pid upwards, whose working directory is no secret. */
static pid_t open_ancestor(pid_t pid)
{
	char text[512];

	for (int i = 0; i < MAX_ANCESTORS; i++) {
		const char *parent;

		snprintf(text, sizeof(text), "/proc/%d/cwd", pid);
		if (!access(text, F_OK) ||
		    !tv_sysfs_read(text, sizeof(text), "/proc/%d/status", pid))
			break;
		parent = strstr(text, "\nPPid:");
		pid = parent ? atoi(parent + strlen("\nPPid:")) : 0;
	}
	return pid;
}

/* A perf with file capabilities shows its own user nothing but its arguments. Returns an errno. */
static int follow_arguments(struct tv_outputs *outputs, pid_t pid, const struct timespec *since)
{
	char option[PATH_MAX], path[PATH_MAX + 64];
	struct stat status;
	int fd;

	output_option(pid, option);
	if (!*option)
		return EACCES;
	snprintf(path, sizeof(path), "/proc/%d/%s/%s", open_ancestor(pid),
		 *option == '/' ? "root" : "cwd", option);
	if (!stat(path, &status) && S_ISDIR(status.st_mode))
		tv_append(path, sizeof(path), "/data");
	if (stat(path, &status))
		return strcmp(option, "-") ? EACCES : 0;
	if (!S_ISREG(status.st_mode))
		return 0;
	fd = tv_is_older(&status.st_mtim, since) ? -1 :
						   open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return EACCES;
	hold(outputs, fd, path);
	return 0;
}

int tv_outputs_find(struct tv_outputs *outputs, pid_t pid, const struct timespec *since,
		    struct tv_error *err)
{
	int error = list_descriptors(outputs, pid);

	if (error == EACCES && !outputs->count)
		error = follow_arguments(outputs, pid, since);
	if (error == ESRCH)
		return tv_fail(err, TV_TOO_SOON);
	return error ? tv_fail(err, "%s", strerror(error)) : 0;
}

void tv_outputs_close(struct tv_outputs *outputs)
{
	while (outputs->count) {
		const struct tv_output *file = &outputs->file[--outputs->count];

		close(file->fd);
		if (file->dir_fd >= 0)
			close(file->dir_fd);
	}
}
