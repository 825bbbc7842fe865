// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/seq_file.h>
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

static int job_show(struct seq_file *seq, void *unused)
{
	return tv_show_tally(seq, tv_job_tally(seq->private));
}

static int job_release(struct inode *inode, struct file *file)
{
	const struct seq_file *seq = file->private_data;

	if (!seq)
		return 0;
	tv_job_end(seq->private);
	return single_release(inode, file);
}

static const struct file_operations job_fops = {
	.owner = THIS_MODULE,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = job_release,
};

static struct file *open_job(void)
{
	struct tv_job *job = tv_job_begin();
	struct file *file;
	int ret;

	if (IS_ERR(job))
		return ERR_CAST(job);
	file = anon_inode_getfile("[tracevet-job]", &job_fops, NULL, O_RDONLY);
	ret = PTR_ERR_OR_ZERO(file) ?: single_open(file, job_show, job);
	if (!ret) {
		file->f_mode |= FMODE_LSEEK;
		return file;
	}
	if (!IS_ERR(file))
		fput(file);
	tv_job_end(job);
	return ERR_PTR(ret);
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
