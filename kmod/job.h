/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A job is the descendants of a process that asked to have them counted apart. Jobs nest. */
#ifndef TV_JOB_H
#define TV_JOB_H

#include <linux/poll.h>

#include <tracevet/device.h>

#include "ringbufs.h"
#include "tally.h"

struct task_struct;
struct tv_job;

/* Begins a job below the calling process. Returns an ERR_PTR() on failure. */
struct tv_job *tv_job_begin(void);
void tv_job_end(struct tv_job *job);
const struct tv_tally *tv_job_tally(const struct tv_job *job);
/* How many of the job's events were not followed, or not told of. */
u64 tv_job_missed(const struct tv_job *job);
struct tv_ringbuf_use *tv_job_ringbufs(struct tv_job *job);
/* The job around it, which it keeps alive, or NULL. */
struct tv_job *tv_job_outer(const struct tv_job *job);

/* Takes the oldest recorder that the watcher has not been told of. Returns false for none. */
bool tv_job_next_recorder(struct tv_job *job, struct tv_recorder *recorder);
__poll_t tv_job_poll(struct tv_job *job, struct file *file, poll_table *wait);

/* The rest take and return NULL for no job, and none sleeps. */

/* The innermost job that @task belongs to. Needs rcu_read_lock(); safe in NMI. */
struct tv_job *tv_job_above(const struct task_struct *task);
/* Adds to @job and to those around it. Safe in NMI. */
void tv_job_add(struct tv_job *job, struct tv_key key, u64 n, struct tv_buffers buffers);
/* These too are for @job and those around it, but not for interrupts. The recorder is current. */
void tv_job_miss(struct tv_job *job);
void tv_job_tell_of_recorder(struct tv_job *job, bool traces);

/* Keeps a result of tv_job_above() past the RCU section, and returns it. */
struct tv_job *tv_job_get(struct tv_job *job);
void tv_job_put(struct tv_job *job);

/* Waits until the last job has been freed. */
void tv_jobs_exit(void);

#endif
