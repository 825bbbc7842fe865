/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The programs and libraries that the job has run, each read once. */
#ifndef TV_CLI_RUN_FILES_H
#define TV_CLI_RUN_FILES_H

#include <sys/stat.h>

#include "cli/run/proc.h"
#include "lib/job/contents.h"

struct file {
	struct file_id {
		u64 device, inode, size, seconds, nanoseconds;
	} id;
	struct tv_contents contents;
	int runtime; /* its number with the prober, once it has one */
	bool is_unread; /* so its contents are only what its name suggests */
	char path[];
};

struct files {
	void *tree, *unread;
	unsigned int wanted; /* enum tv_contents_wanted */
};

/* Both return NULL for what cannot be read. An entry lasts as long as the process. */
struct file *files_by_path(struct files *files, const char *path);
struct file *files_by_fd(struct files *files, int fd);

/* One that is out of reach, as in a container that has ended, is unread. NULL without memory. */
struct file *files_by_mapping(struct files *files, const struct mapping *mapping);

#endif
