// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <tracevet/device.h>
#include <tracevet/report.h>

#include "lib/counters/module.h"
#include "lib/counters/snapshot.h"

#define DEBUGFS "/sys/kernel/debug"
#define DEVICE_PATH "/dev/" TV_DEVICE

#define NOT_LOADED "the tracevet module is not loaded (sudo modprobe tracevet)"

struct module_feed {
	enum tv_snapshot_file file;
	int job_fd; /* -1 for the whole host */
};

bool tv_module_is_loaded(void)
{
	return !access("/sys/module/tracevet", F_OK);
}

int tv_module_check(struct tv_error *err)
{
	struct statfs fs;

	if (!faccessat(AT_FDCWD, TV_DEBUGFS_DIR "/errors", R_OK, AT_EACCESS))
		return 0;
	tv_error_set(err, TV_DEBUGFS_DIR "/errors: %m");
	if (errno == EACCES || errno == EPERM)
		tv_error_set(err, "no permission to read " TV_DEBUGFS_DIR " (use sudo)");
	if (statfs(DEBUGFS, &fs) || fs.f_type != DEBUGFS_MAGIC)
		tv_error_set(err,
			     "debugfs is not mounted (sudo mount -t debugfs none " DEBUGFS ")");
	if (!tv_module_is_loaded())
		tv_error_set(err, NOT_LOADED);
	return -1;
}

static int open_device(struct tv_error *err)
{
	const int fd = open(DEVICE_PATH, O_WRONLY | O_CLOEXEC);

	if (fd >= 0)
		return fd;
	if (errno == EACCES)
		return tv_fail(err, "no permission to write " DEVICE_PATH
				    " (use sudo, or join the group tracevet)");
	tv_error_set(err, DEVICE_PATH ": %m");
	return tv_module_is_loaded() ? -1 : tv_fail(err, NOT_LOADED);
}

int tv_module_report(enum tv_domain domain, u64 number, u64 count, const char *program,
		     struct tv_error *err)
{
	char name[TV_PROGRAM_SIZE], quoted[TV_QUOTED_SIZE(TV_PROGRAM_SIZE)], line[TV_REPORT_MAX];
	const int fd = open_device(err);
	int len, ret = 0;

	if (fd < 0)
		return -1;
	snprintf(name, sizeof(name), "%s", program ? program : "");
	len = snprintf(line, sizeof(line), "%s %llu %llu %s\n", tv_domain_name(domain), number,
		       count, tv_quote(quoted, name));
	if (write(fd, line, len) != len)
		ret = tv_fail(err, "the module refused the report: %m");
	close(fd);
	return ret;
}

static int watch_job(struct tv_error *err)
{
	const int device = open_device(err);
	int fd;

	if (device < 0)
		return -1;
	fd = ioctl(device, TV_IOC_WATCH_JOB);
	if (fd < 0)
		tv_error_set(err, "the module cannot watch another job: %m");
	close(device);
	/* A new job has no recorder yet, so anything else means that the request is unknown. */
	if (fd < 0 || (ioctl(fd, TV_IOC_NEXT_RECORDER, NULL) && errno == EAGAIN))
		return fd;
	close(fd);
	return tv_fail(err, "the loaded module is older than this tracevet, so load it again");
}

static void *module_open(unsigned int flags, struct tv_error *err)
{
	struct module_feed *feed = malloc(sizeof(*feed));
	int ret;

	if (!feed) {
		tv_error_set(err, "module: %m");
		return NULL;
	}
	feed->file = flags & TV_FEED_PROGRAMS ? TV_FILE_PROGRAMS : TV_FILE_ERRORS;
	feed->job_fd = -1;
	if (flags & TV_FEED_JOB)
		ret = feed->job_fd = watch_job(err);
	else
		ret = tv_module_check(err);
	if (ret >= 0)
		return feed;
	free(feed);
	return NULL;
}

static int read_job(int fd, struct tv_counters *set, struct tv_error *err)
{
	struct tv_text text;
	int ret;

	if (lseek(fd, 0, SEEK_SET))
		return tv_fail(err, DEVICE_PATH ": %m");
	if (tv_text_read(&text, fd, DEVICE_PATH, TV_SNAPSHOT_LIMIT, err))
		return -1;
	ret = tv_snapshot_read(set, &text, TV_FILE_ERRORS, err);
	tv_text_free(&text);
	return ret;
}

static int module_read(void *state, struct tv_counters *set, struct tv_error *err)
{
	const struct module_feed *feed = state;

	if (feed->job_fd >= 0)
		return read_job(feed->job_fd, set, err);
	if (!tv_snapshot_load(set, TV_DEBUGFS_DIR, feed->file, err))
		return tv_counters_fill_zeros(set, err);
	tv_module_check(err); /* it knows the better reason if the module has gone */
	return -1;
}

static void module_close(void *state)
{
	struct module_feed *feed = state;

	if (feed->job_fd >= 0)
		close(feed->job_fd);
	free(feed);
}

static int module_recorders_fd(void *state)
{
	const struct module_feed *feed = state;

	return feed->job_fd;
}

static void module_take_recorders(void *state, tv_recorder_call *call, void *context)
{
	struct tv_recorder recorder;

	while (!ioctl(module_recorders_fd(state), TV_IOC_NEXT_RECORDER, &recorder))
		call(context, &recorder);
}

const struct tv_producer tv_module_producer = {
	.open = module_open,
	.read = module_read,
	.close = module_close,
	.recorders_fd = module_recorders_fd,
	.take_recorders = module_take_recorders,
};
