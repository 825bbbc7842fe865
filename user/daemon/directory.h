/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The directory of files that tracevetd keeps. */
#ifndef TV_DAEMON_DIRECTORY_H
#define TV_DAEMON_DIRECTORY_H

#include <sys/types.h>

#include "lib/base/error.h"

struct directory {
	const char *path;
	int fd;
	int lock_fd;
};

struct document {
	char name[32];
	bool is_private; /* only the daemon's user may read it */
	char *text;
	size_t size;
};

/* Makes @path if need be, and fails if another tracevetd keeps it. */
int directory_open(struct directory *dir, const char *path, struct tv_error *err);
void directory_close(struct directory *dir);

/* Replaces no file until all are written, so a full disk leaves the last good set in place. */
int directory_publish(struct directory *dir, const struct document *docs, size_t count,
		      struct tv_error *err);

/*
 * The steps of replacing the file @name: make an empty draft and return its descriptor, then install
 * the draft or discard it. They set errno on failure.
 */
int directory_draft(const struct directory *dir, const char *name, mode_t mode);
int directory_install(const struct directory *dir, const char *name);
void directory_discard(const struct directory *dir, const char *name);

/* Whether @fd is open on a file that has been neither removed nor replaced. */
bool directory_holds(int fd);

#endif
