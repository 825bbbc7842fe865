/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The debugfs files, in the format of <tracevet/record.h>. */
#ifndef TV_FILES_H
#define TV_FILES_H

#include <linux/types.h>

struct device;
struct seq_file;
struct tv_job;

/* Starts the epoch. */
void tv_files_init(void);
void tv_files_create(struct device *owner);
/* Waits for readers. It must come before @owner goes. */
void tv_files_remove(void);

/* Brings all counts up to date. May sleep. */
void tv_harvest(void);

/* An errors file of @job, then the sources file with what each source has @missed of it. */
int tv_show_job(struct seq_file *seq, struct tv_job *job, const u64 *missed);

#endif
