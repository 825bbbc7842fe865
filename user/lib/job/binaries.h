/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The programs and libraries that the job has run, each read once. */
#ifndef TV_JOB_BINARIES_H
#define TV_JOB_BINARIES_H

#include <sys/stat.h>

#include "lib/job/contents.h"
#include "lib/job/proc.h"

struct tv_binary {
	struct tv_file_id {
		u64 device, inode, size, seconds, nanoseconds;
	} id;
	struct tv_contents contents;
	int runtime; /* its number with the prober, once it has one */
	bool is_unread; /* so its contents are only what its name suggests */
	char path[];
};

struct tv_binaries {
	void *tree, *unread;
	unsigned int wanted; /* enum tv_contents_wanted */
};

/* Both return NULL for what cannot be read. An entry lasts as long as the process. */
struct tv_binary *tv_binary_by_path(struct tv_binaries *files, const char *path);
struct tv_binary *tv_binary_by_fd(struct tv_binaries *files, int fd);

/* One that is out of reach, as in a container that has ended, is unread. NULL without memory. */
struct tv_binary *tv_binary_by_mapping(struct tv_binaries *files, const struct tv_mapping *mapping);

#endif
