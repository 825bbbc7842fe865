/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* This process's group of uprobe events in tracefs, which is removed however the process ends. */
#ifndef TV_CUDA_GROUP_H
#define TV_CUDA_GROUP_H

#include "plugins/cuda/method.h"

int group_open(struct tv_error *err);
void group_close(void);

/* Defines event @serial, with a return probe on each call. Returns its id, or -1 with errno set. */
int group_define(unsigned int serial, const struct runtime *runtime);

/*
 * Every perf event on it must have been closed, here and for group_close(): the kernel frees all
 * but the last probe of an event without checking that they are idle.
 */
void group_remove(unsigned int serial);

#endif
