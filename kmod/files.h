/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The debugfs files, in the format of <tracevet/record.h>. */
#ifndef TV_FILES_H
#define TV_FILES_H

#include <linux/types.h>

struct device;
struct seq_file;
struct tv_ringbuf_use;
struct tv_tally;

/* Starts the epoch. */
void tv_files_init(void);
void tv_files_create(struct device *owner);
/* Waits for readers. It must come before @owner goes. */
void tv_files_remove(void);

/* An errors file of @tally, then the sources file with what each source has @missed of the job. */
int tv_show_job(struct seq_file *seq, const struct tv_tally *tally, const u64 *missed,
		const struct tv_ringbuf_use *use);

#endif
