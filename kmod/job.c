// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/hashtable.h>
#include <linux/irq_work.h>
#include <linux/pid_namespace.h>
#include <linux/refcount.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "account.h"
#include "cgroups.h"
#include "job.h"

#define MAX_JOBS 4096
#define JOB_BITS 10 /* cells for every PMU's counters and every errno */
#define MAX_WAITING 256 /* recorders that the watcher has yet to hear of */

struct tv_job {
	struct hlist_node node;
	struct pid *watcher;
	struct list_head cgroup_node;
	char cgroup[TV_CGROUP_SIZE];
	struct tv_job *outer;
	refcount_t refs; /* the table's, inner jobs' and events' */
	struct tv_tally tally;
	atomic64_t missed;
	bool has_ended; /* so nobody will read its counts */
	struct tv_ringbuf_use ringbufs;
	struct tv_recorder waiting[MAX_WAITING]; /* a queue, under recorders_lock */
	unsigned int told, taken;
	struct rcu_head rcu;
};

static DEFINE_HASHTABLE(jobs, 8);
static LIST_HEAD(cgroup_jobs); /* those that have one */
static DEFINE_SPINLOCK(jobs_lock);
static atomic_t nr_jobs;

/* Hooks run with preemption off, where PREEMPT_RT allows no wake_up(). */
static DEFINE_RAW_SPINLOCK(recorders_lock);
static DECLARE_WAIT_QUEUE_HEAD(watchers);

static void wake_watchers(struct irq_work *work)
{
	wake_up_interruptible(&watchers);
}

static DEFINE_IRQ_WORK(waker, wake_watchers);

static struct tv_job *job_at_or_above(const struct task_struct *task)
{
	struct tv_job *job;

	if (!atomic_read(&nr_jobs))
		return NULL;
	/* The chain ends at the idle task. One that has been reaped no longer pins its parent. */
	for (; task->pid && pid_alive(task); task = rcu_dereference(task->real_parent)) {
		const struct pid *process = task->signal->pids[PIDTYPE_TGID];

		hash_for_each_possible_rcu(jobs, job, node, (unsigned long)process) {
			if (job->watcher == process)
				return job;
		}
	}
	return NULL;
}

struct tv_job *tv_job_above(const struct task_struct *task)
{
	return job_at_or_above(rcu_dereference(task->real_parent));
}

static bool is_within(const struct tv_job *inner, const struct tv_job *job)
{
	while (inner && inner != job)
		inner = inner->outer;
	return inner;
}

bool tv_job_has(const struct tv_job *job, const struct tv_account *account)
{
	return is_within(account->job, job) ||
	       (*job->cgroup && tv_cgroup_is_under(account->cgroup, job->cgroup));
}

void tv_for_each_job_of(const struct tv_account *account, tv_job_call *call, const void *arg)
{
	struct tv_job *job;

	rcu_read_lock();
	for (job = account->job; job; job = job->outer)
		call(job, arg);
	list_for_each_entry_rcu(job, &cgroup_jobs, cgroup_node) {
		if (tv_cgroup_is_under(account->cgroup, job->cgroup) &&
		    !is_within(account->job, job))
			call(job, arg);
	}
	rcu_read_unlock();
}

static void note_if_running(struct tv_job *job, const void *found)
{
	*(bool *)found |= !READ_ONCE(job->has_ended);
}

bool tv_job_wants(const struct tv_account *account)
{
	bool found = false;

	tv_for_each_job_of(account, note_if_running, &found);
	return found;
}

static void add(struct tv_job *job, const void *arg)
{
	const struct tv_row *row = arg;

	tv_tally_add(&job->tally, row->key, row->sum.count, row->sum.buffers);
}

void tv_job_add(const struct tv_account *account, struct tv_key key, u64 n)
{
	if (atomic_read(&nr_jobs))
		tv_for_each_job_of(account, add,
				   &(struct tv_row){ key, { n, .buffers = account->buffers } });
}

static void miss(struct tv_job *job, const void *unless_it_has)
{
	if (!unless_it_has || !tv_job_has(job, unless_it_has))
		atomic64_inc(&job->missed);
}

void tv_job_miss(const struct tv_account *account)
{
	tv_for_each_job_of(account, miss, NULL);
}

void tv_job_miss_unless(const struct tv_account *account, const struct tv_account *also_has)
{
	tv_for_each_job_of(account, miss, also_has);
}

/* A recorder has an event for each CPU, and needs only one place in the queue. */
static void enqueue(struct tv_job *job, const struct tv_recorder *recorder)
{
	for (unsigned int i = job->taken; i != job->told; i++) {
		if (!memcmp(&job->waiting[i % MAX_WAITING], recorder, sizeof(*recorder)))
			return;
	}
	if (job->told - job->taken == MAX_WAITING)
		atomic64_inc(&job->missed);
	else
		job->waiting[job->told++ % MAX_WAITING] = *recorder;
}

/* @arg is a recorder with the pid that the host knows it by. Needs rcu_read_lock(). */
static void tell(struct tv_job *job, const void *arg)
{
	struct tv_recorder recorder = *(const struct tv_recorder *)arg;

	recorder.pid = pid_nr_ns(find_pid_ns(recorder.pid, &init_pid_ns), ns_of_pid(job->watcher));
	raw_spin_lock(&recorders_lock);
	enqueue(job, &recorder);
	raw_spin_unlock(&recorders_lock);
	irq_work_queue(&waker);
}

void tv_job_tell_of_recorder(const struct tv_account *account, bool traces)
{
	struct tv_recorder recorder = { .pid = current->tgid, .traces = traces };

	memcpy(recorder.program, current->group_leader->comm, TV_PROGRAM_SIZE - 1);
	rcu_read_lock();
	tv_for_each_job_of(account, tell, &recorder);
	rcu_read_unlock();
}

void tv_job_introduce(struct tv_job *job, const struct tv_account *account, bool traces)
{
	struct tv_recorder recorder = { .pid = account->owner.pid, .traces = traces };

	memcpy(recorder.program, account->owner.program, TV_PROGRAM_SIZE);
	rcu_read_lock();
	if (tv_cgroup_is_under(account->cgroup, job->cgroup))
		tell(job, &recorder);
	rcu_read_unlock();
}

bool tv_job_next_recorder(struct tv_job *job, struct tv_recorder *recorder)
{
	bool found;

	raw_spin_lock(&recorders_lock);
	found = job->taken != job->told;
	if (found)
		*recorder = job->waiting[job->taken++ % MAX_WAITING];
	raw_spin_unlock(&recorders_lock);
	return found;
}

__poll_t tv_job_poll(struct tv_job *job, struct file *file, poll_table *wait)
{
	bool found;

	poll_wait(file, &watchers, wait);
	raw_spin_lock(&recorders_lock);
	found = job->taken != job->told;
	raw_spin_unlock(&recorders_lock);
	return found ? EPOLLIN : 0;
}

struct tv_job *tv_job_get(struct tv_job *job)
{
	/* A job that is being freed still leads to the one around it. */
	while (job && !refcount_inc_not_zero(&job->refs))
		job = job->outer;
	return job;
}

static void free_job(struct rcu_head *rcu)
{
	struct tv_job *job = container_of(rcu, struct tv_job, rcu);

	tv_tally_destroy(&job->tally);
	put_pid(job->watcher);
	kfree(job);
}

void tv_job_put(struct tv_job *job)
{
	while (job && refcount_dec_and_test(&job->refs)) {
		struct tv_job *outer = job->outer;

		call_rcu(&job->rcu, free_job);
		job = outer;
	}
}

struct tv_job *tv_job_begin(struct pid *watcher, const char *cgroup)
{
	const struct task_struct *task;
	struct tv_job *job;

	if (!atomic_add_unless(&nr_jobs, 1, MAX_JOBS))
		return ERR_PTR(-EMFILE);
	job = kzalloc(sizeof(*job), GFP_KERNEL_ACCOUNT);
	if (!job || tv_tally_init(&job->tally, JOB_BITS)) {
		kfree(job);
		atomic_dec(&nr_jobs);
		return ERR_PTR(-ENOMEM);
	}
	refcount_set(&job->refs, 1);
	job->watcher = get_pid(watcher);
	strscpy(job->cgroup, cgroup, sizeof(job->cgroup));

	spin_lock(&jobs_lock);
	rcu_read_lock();
	task = pid_task(watcher, PIDTYPE_TGID);
	job->outer = task ? tv_job_get(job_at_or_above(task)) : NULL;
	rcu_read_unlock();
	hash_add_rcu(jobs, &job->node, (unsigned long)job->watcher);
	if (*job->cgroup)
		list_add_rcu(&job->cgroup_node, &cgroup_jobs);
	spin_unlock(&jobs_lock);
	return job;
}

void tv_job_end(struct tv_job *job)
{
	spin_lock(&jobs_lock);
	hash_del_rcu(&job->node);
	if (*job->cgroup)
		list_del_rcu(&job->cgroup_node);
	spin_unlock(&jobs_lock);
	atomic_dec(&nr_jobs);
	WRITE_ONCE(job->has_ended, true);
	tv_job_put(job);
}

const struct tv_tally *tv_job_tally(const struct tv_job *job)
{
	return &job->tally;
}

u64 tv_job_missed(const struct tv_job *job)
{
	return atomic64_read(&job->missed);
}

struct tv_ringbuf_use *tv_job_ringbufs(struct tv_job *job)
{
	return &job->ringbufs;
}

void tv_jobs_exit(void)
{
	irq_work_sync(&waker);
	rcu_barrier();
}
