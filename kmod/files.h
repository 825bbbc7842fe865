/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The counters as text, in the format of <tracevet/record.h>. */
#ifndef TV_FILES_H
#define TV_FILES_H

struct dentry;
struct seq_file;
struct tv_tally;

/* Starts the epoch. */
void tv_files_init(void);
/* errors, programs and sources; they go with @dir. */
void tv_files_create(struct dentry *dir);

/* An errors file of @tally, then the sources file. */
int tv_show_tally(struct seq_file *seq, const struct tv_tally *tally);

#endif
