// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Finds the events that were mapped before the load: each is held by a descriptor or a mapping. */
#include <linux/fdtable.h>
#include <linux/magic.h>
#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/pid_namespace.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>

#include "events.h"

/* The caller keeps @file, and with it the event, alive. */
static int adopt_file(const void *task, struct file *file, unsigned int fd)
{
	struct perf_event *event = file->private_data;

	/* perf_fops is private, but only the kernel names anonymous inodes. */
	if (file_inode(file)->i_sb->s_magic != ANON_INODE_FS_MAGIC ||
	    strcmp((const char *)file->f_path.dentry->d_name.name, "[perf_event]") != 0)
		return 0;
	if (READ_ONCE(event->rb) || atomic64_read(&event->lost_samples))
		tv_event_track(event, task);
	return 0;
}

static int adopt_mappings(struct task_struct *task)
{
	struct mm_struct *mm = get_task_mm(task);
	VMA_ITERATOR(iter, mm, 0);
	struct vm_area_struct *vma;
	int ret;

	if (!mm)
		return 0;
	ret = mmap_read_lock_killable(mm);
	if (!ret) {
		for_each_vma(iter, vma) {
			if (vma->vm_file)
				adopt_file(task, vma->vm_file, 0);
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

int tv_events_adopt(void)
{
	struct task_struct *task;
	int nr = 1, ret = 0;

	while (!ret && (task = next_task_from(&nr))) {
		task_lock(task);
		iterate_fd(task->files, 0, adopt_file, task);
		task_unlock(task);
		ret = adopt_mappings(task);
		put_task_struct(task);
		cond_resched();
	}
	return ret;
}
