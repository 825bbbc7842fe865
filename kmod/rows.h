/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The rows of the files that hold counters. Both return how many they showed, or -errno. */
#ifndef TV_ROWS_H
#define TV_ROWS_H

#include <tracevet/owner.h>

struct seq_file;
struct tv_job;

int tv_show_host_rows(struct seq_file *seq, enum tv_view view);
int tv_show_job_rows(struct seq_file *seq, struct tv_job *job);

#endif
