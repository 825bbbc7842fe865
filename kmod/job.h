/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A job is the descendants of a process, its watcher, and perhaps all tasks in and below a cgroup.
 * They are counted apart. Jobs nest and overlap.
 */
#ifndef TV_JOB_H
#define TV_JOB_H

#include <linux/poll.h>

#include <tracevet/device.h>

#include "ringbufs.h"
#include "tally.h"

struct pid;
struct task_struct;
struct tv_account;
struct tv_job;

/* @cgroup is a path that need not exist yet, or empty. Returns an ERR_PTR() on failure. */
struct tv_job *tv_job_begin(struct pid *watcher, const char *cgroup);
void tv_job_end(struct tv_job *job);
const struct tv_tally *tv_job_tally(const struct tv_job *job);
/* How many of the job's events were not followed, or not told of. */
u64 tv_job_missed(const struct tv_job *job);
struct tv_ringbuf_use *tv_job_ringbufs(struct tv_job *job);

/* Takes the oldest recorder that the watcher has not been told of. Returns false for none. */
bool tv_job_next_recorder(struct tv_job *job, struct tv_recorder *recorder);
__poll_t tv_job_poll(struct tv_job *job, struct file *file, poll_table *wait);

/* The rest take and return NULL for no job, and none sleeps. */

/* The innermost job that @task belongs to. Needs rcu_read_lock(); safe in NMI. */
struct tv_job *tv_job_above(const struct task_struct *task);
/* Whether @account is part of @job, and of any job that has not ended. Safe in NMI. */
bool tv_job_has(const struct tv_job *job, const struct tv_account *account);
bool tv_job_wants(const struct tv_account *account);
/* Calls @call, under RCU, for each job that @account belongs to. Safe in NMI. */
typedef void tv_job_call(struct tv_job *job, const void *arg);
void tv_for_each_job_of(const struct tv_account *account, tv_job_call *call, const void *arg);
/* Adds to all jobs that @account belongs to. Safe in NMI. */
void tv_job_add(const struct tv_account *account, struct tv_key key, u64 n);
/* These too are for all its jobs, but not for interrupts. The recorder is current. */
void tv_job_miss(const struct tv_account *account);
void tv_job_miss_unless(const struct tv_account *account, const struct tv_account *also_has);
void tv_job_tell_of_recorder(const struct tv_account *account, bool traces);
/* Tells @job of a recorder that began before it, if that is in its cgroup. */
void tv_job_introduce(struct tv_job *job, const struct tv_account *account, bool traces);

/* Keeps a result of tv_job_above() past the RCU section, and returns it. */
struct tv_job *tv_job_get(struct tv_job *job);
void tv_job_put(struct tv_job *job);

/* Waits until the last job has been freed. */
void tv_jobs_exit(void);

#endif
