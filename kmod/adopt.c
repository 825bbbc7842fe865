// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Finds the events that were mapped before the load, or while the table was full. Each is held by a
 * descriptor or a mapping.
 */
#include <linux/fdtable.h>
#include <linux/magic.h>
#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/pid_namespace.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>

#include "events.h"
#include "overruns.h"

struct walk {
	struct task_struct *task;
	int found; /* events that were not followed; one may be found twice */
};

/* The caller keeps @file, and with it the event, alive. */
static void adopt_file(struct walk *walk, const struct file *file, struct vm_area_struct *vma)
{
	struct perf_event *event = file->private_data;

	tv_overruns_adopt(file, walk->task);
	/* perf_fops is private, but only the kernel names anonymous inodes. */
	if (file_inode(file)->i_sb->s_magic != ANON_INODE_FS_MAGIC ||
	    strcmp((const char *)file->f_path.dentry->d_name.name, "[perf_event]") != 0)
		return;
	if (READ_ONCE(event->rb) || atomic64_read(&event->lost_samples))
		walk->found += tv_event_adopt(event, walk->task, vma);
}

static int adopt_descriptor(const void *walk, struct file *file, unsigned int fd)
{
	adopt_file((struct walk *)walk, file, NULL);
	return 0;
}

static int adopt_mappings(struct walk *walk)
{
	struct mm_struct *mm = get_task_mm(walk->task);
	VMA_ITERATOR(iter, mm, 0);
	struct vm_area_struct *vma;
	int ret;

	if (!mm)
		return 0;
	ret = mmap_read_lock_killable(mm);
	if (!ret) {
		for_each_vma(iter, vma) {
			if (vma->vm_file)
				adopt_file(walk, vma->vm_file, vma);
		}
		mmap_read_unlock(mm);
	}
	mmput(mm);
	return ret;
}

/* Whether its group leader has all that @task has. Needs rcu_read_lock(). */
static bool shares_with_leader(const struct task_struct *task)
{
	const struct task_struct *leader = READ_ONCE(task->group_leader);

	return task != leader && READ_ONCE(task->files) == READ_ONCE(leader->files) &&
	       READ_ONCE(task->mm) == READ_ONCE(leader->mm);
}

/* Returns, with a reference, the first task worth a visit whose id is *@nr or more. */
static struct task_struct *next_task_from(int *nr)
{
	struct task_struct *task = NULL;
	struct pid *pid;

	rcu_read_lock();
	while (!task && (pid = find_ge_pid(*nr, &init_pid_ns))) {
		*nr = pid_nr(pid) + 1;
		task = pid_task(pid, PIDTYPE_PID);
		task = task && !shares_with_leader(task) ? get_task_struct(task) : NULL;
	}
	rcu_read_unlock();
	return task;
}

/* Mappings come first, as they tell the sizes that a redirected event then takes over. */
int tv_events_adopt(void)
{
	struct walk walk = {};
	int nr = 1, ret = 0;

	while (!ret && (walk.task = next_task_from(&nr))) {
		ret = adopt_mappings(&walk);
		task_lock(walk.task);
		iterate_fd(walk.task->files, 0, adopt_descriptor, &walk);
		task_unlock(walk.task);
		put_task_struct(walk.task);
		cond_resched();
	}
	return ret ?: walk.found;
}
