/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The files of the counters and their sources, in debugfs or saved. */
#ifndef TV_COUNTERS_SNAPSHOT_H
#define TV_COUNTERS_SNAPSHOT_H

#include <stdio.h>

#include "lib/base/text.h"
#include "lib/counters/counters.h"

#define TV_SNAPSHOT_LIMIT (64 << 20)

/* Where tracevetd keeps its snapshot. */
#define TV_DAEMON_DIR "/run/tracevet"

/* A file is one of the views, or this. */
#define TV_FILE_SOURCES TV_NR_VIEWS

/* In tracevetd's directory, the name of a file's whole form, where the public one has less. */
#define TV_PRIVATE_FMT ".%s.private"

const char *tv_snapshot_name(enum tv_view file);

/* Adds one file's rows or sources to @set, and refuses a file of another epoch than @set's. */
int tv_snapshot_parse(struct tv_counters *set, struct tv_text *text, enum tv_view file,
		      struct tv_error *err);

/*
 * Reads the rows of @file and, if @text has them, the sources into the empty @set. A text that has
 * programs in place of errors will do for both.
 */
int tv_snapshot_read(struct tv_counters *set, struct tv_text *text, enum tv_view file,
		     struct tv_error *err);

/* The same for the whole of @fd, which has a job's totals, by program if those are known. */
int tv_snapshot_read_job(struct tv_counters *set, int fd, const char *name, struct tv_error *err);

/*
 * Reads the rows of @file, and the sources, into the empty @set. @path is a directory of such
 * files, or one file that holds them one after another.
 */
int tv_snapshot_load(struct tv_counters *set, const char *path, enum tv_view file,
		     struct tv_error *err);

/*
 * Writes @set, rows as they are, as @file. If @max_age is not 0, live readers refuse the file once
 * it is that many seconds old.
 */
void tv_snapshot_write(FILE *out, const struct tv_counters *set, enum tv_view file,
		       unsigned int max_age);

/* Writes the rows and the sources, for tv_snapshot_load(). */
void tv_snapshot_save(FILE *out, const struct tv_counters *set, enum tv_view file);

#endif
