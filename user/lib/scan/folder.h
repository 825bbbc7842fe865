/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Finds the recordings under a folder. */
#ifndef TV_SCAN_FOLDER_H
#define TV_SCAN_FOLDER_H

#include "lib/base/error.h"

/* Whether @path is a folder, and not the directory of one --threads or --kcore recording. */
bool tv_is_folder(const char *path);

struct tv_folder_walk {
	/* Called in the order of the names. @error says why @path cannot be looked at, or is NULL. */
	void (*visit)(void *context, const char *path, const struct tv_error *error);
	void *context;
	u64 nr_passed_over; /* files that are no recordings, and links to folders */
};

/* A folder that holds no recording is itself visited with an error. */
void tv_walk_folder(struct tv_folder_walk *walk, const char *folder);

#endif
