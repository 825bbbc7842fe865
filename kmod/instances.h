/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* ftrace's instances, their buffers and their readers. <tracevet/overruns.h> has the outline. */
#ifndef TV_INSTANCES_H
#define TV_INSTANCES_H

#include <linux/types.h>

struct file;
struct task_struct;
struct trace_array;
struct trace_buffer;

/* Returns why it cannot be done, or NULL. Nothing is counted before tv_instances_start(). */
const char *tv_instances_init(void);
void tv_instances_start(void);
void tv_instances_exit(void);

/* The rest are not for interrupts, and none sleeps. */

void tv_instances_harvest(void);
void tv_readers_answer_roll(void);
/* The instance has left the kernel's list, and its buffers are about to be freed. */
void tv_instance_remove(const struct trace_array *instance);

/* The first returns whether @buffer is followed, and only then must the second be called. */
bool tv_buffer_begin_clear(const struct trace_buffer *buffer);
void tv_buffer_end_clear(const struct trace_buffer *buffer);

/* These take any open file, and ignore all but readers. The first is for its opener. */
void tv_reader_open(const struct file *file);
void tv_reader_adopt(const struct file *file, const struct task_struct *holder);
void tv_reader_close(const struct file *file);

#endif
