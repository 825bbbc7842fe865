// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include <tracevet/device.h>
#include <tracevet/report.h>

#include "account.h"
#include "device.h"
#include "files.h"
#include "job.h"
#include "names.h"
#include "sources.h"

/* All that was reported to each domain. While that fits in 64 bits, no counter or sum can wrap. */
static atomic64_t reported[TV_NR_DOMAINS];

static bool reserve(enum tv_domain domain, u64 count)
{
	s64 old = atomic64_read(&reported[domain]);
	u64 sum;

	do {
		if (check_add_overflow((u64)old, count, &sum))
			return false;
	} while (!atomic64_try_cmpxchg(&reported[domain], &old, sum));
	return true;
}

static ssize_t device_write(struct file *file, const char __user *buf, size_t len, loff_t *pos)
{
	struct tv_account account = { .pmu = TV_ID_NONE };
	char line[TV_REPORT_MAX + 1];
	struct tv_report report;

	if (len > TV_REPORT_MAX)
		return -EMSGSIZE;
	if (copy_from_user(line, buf, len))
		return -EFAULT;
	if (!tv_report_parse(&report, line, len))
		return -EINVAL;
	if (!reserve(report.domain, report.count))
		return -EOVERFLOW;

	if (report.program[0]) {
		memcpy(account.program, report.program, sizeof(account.program));
	} else {
		rcu_read_lock();
		tv_account_set_task(&account, current);
		rcu_read_unlock();
		account.job = NULL; /* jobs have the kernel's counts only */
	}
	if (report.count)
		tv_account_add(&account, report.domain, report.code, report.count);
	return len;
}

/* What a job's descriptor holds. */
struct watch {
	struct tv_job *job;
	u64 opens_missed, ftrace_missed; /* by the whole host, before the job began */
};

static struct watch *watch_of(const struct file *file)
{
	const struct seq_file *seq = file->private_data;

	return seq->private;
}

static u64 host_missed(enum tv_source_id id)
{
	struct tv_source_state state;

	tv_source_read(id, &state);
	return state.missed;
}

static int job_show(struct seq_file *seq, void *unused)
{
	const struct watch *watch = seq->private;
	const u64 missed[TV_NR_SOURCES] = {
		[TV_SOURCE_LOST_RECORDS] = tv_job_missed(watch->job),
		/* Whose calls those were is not known. */
		[TV_SOURCE_OPEN] = host_missed(TV_SOURCE_OPEN) - watch->opens_missed,
		[TV_SOURCE_FTRACE] = host_missed(TV_SOURCE_FTRACE) - watch->ftrace_missed,
	};

	return tv_show_job(seq, tv_job_tally(watch->job), missed);
}

static __poll_t job_poll(struct file *file, poll_table *wait)
{
	return tv_job_poll(watch_of(file)->job, file, wait);
}

static long job_ioctl(struct file *file, unsigned int request, unsigned long arg)
{
	struct tv_recorder recorder;

	if (request != TV_IOC_NEXT_RECORDER)
		return -ENOTTY;
	if (!tv_job_next_recorder(watch_of(file)->job, &recorder))
		return -EAGAIN;
	return copy_to_user((void __user *)arg, &recorder, sizeof(recorder)) ? -EFAULT : 0;
}

static int job_release(struct inode *inode, struct file *file)
{
	if (!file->private_data)
		return 0;
	tv_job_end(watch_of(file)->job);
	kfree(watch_of(file));
	return single_release(inode, file);
}

static const struct file_operations job_fops = {
	.owner = THIS_MODULE,
	.read = seq_read,
	.llseek = seq_lseek,
	.poll = job_poll,
	.unlocked_ioctl = job_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.release = job_release,
};

/* Takes over @watch if it succeeds. */
static struct file *file_for(struct watch *watch)
{
	struct file *file = anon_inode_getfile("[tracevet-job]", &job_fops, NULL, O_RDONLY);
	const int ret = PTR_ERR_OR_ZERO(file) ?: single_open(file, job_show, watch);

	if (!ret) {
		file->f_mode |= FMODE_LSEEK;
		return file;
	}
	if (!IS_ERR(file))
		fput(file);
	return ERR_PTR(ret);
}

static struct file *open_job(void)
{
	struct watch *watch = kzalloc(sizeof(*watch), GFP_KERNEL_ACCOUNT);
	struct file *file;

	if (!watch)
		return ERR_PTR(-ENOMEM);
	watch->opens_missed = host_missed(TV_SOURCE_OPEN);
	watch->ftrace_missed = host_missed(TV_SOURCE_FTRACE);
	watch->job = tv_job_begin();
	file = IS_ERR(watch->job) ? ERR_CAST(watch->job) : file_for(watch);
	if (!IS_ERR(file))
		return file; /* NOLINT(clang-analyzer-unix.Malloc): it has @watch */
	if (!IS_ERR(watch->job))
		tv_job_end(watch->job);
	kfree(watch);
	return file;
}

static long device_ioctl(struct file *device, unsigned int request, unsigned long arg)
{
	struct file *file;
	int fd;

	if (request != TV_IOC_WATCH_JOB)
		return -ENOTTY;
	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0)
		return fd;
	file = open_job();
	if (IS_ERR(file)) {
		put_unused_fd(fd);
		return PTR_ERR(file);
	}
	fd_install(fd, file);
	return fd;
}

static int device_open(struct inode *inode, struct file *file)
{
	return file->f_mode & FMODE_READ ? -EACCES : stream_open(inode, file);
}

static const struct file_operations device_fops = {
	.owner = THIS_MODULE,
	.open = device_open,
	.write = device_write,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = TV_DEVICE,
	.mode = 0600,
	.fops = &device_fops,
};

struct device *tv_device_init(void)
{
	int ret;

	tv_source_declare(TV_SOURCE_REPORT, "device", "/dev/" TV_DEVICE, NULL);
	ret = misc_register(&device);
	return ret ? ERR_PTR(ret) : device.this_device;
}

void tv_device_exit(void)
{
	misc_deregister(&device);
}
