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

static int watch_job(const struct tv_scope *scope, struct tv_error *err)
{
	const int device = open_device(err);
	int fd;

	if (device < 0)
		return -1;
	fd = ioctl(device, TV_IOC_WATCH_SCOPE, scope);
	if (fd < 0 && errno == ENOTTY)
		tv_error_set(err,
			     "the loaded module is older than this tracevet, so load it again");
	else if (fd < 0)
		tv_error_set(err, "the module cannot watch another job: %m");
	close(device);
	return fd;
}

/* Where debugfs is open to all, some of the module's files still are not. */
static int check_view(enum tv_view view, struct tv_error *err)
{
	char path[64], byte;
	int fd, ret = 0;

	if (view <= TV_VIEW_PROGRAM || !geteuid())
		return 0;
	snprintf(path, sizeof(path), TV_DEBUGFS_DIR "/%s", tv_view_file(view));
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return 0;
	if (read(fd, &byte, 1) < 0 && errno == EACCES)
		ret = tv_fail(err, "no permission to read %s (use sudo)", path);
	close(fd);
	return ret;
}

static void *module_open(unsigned int flags, const struct tv_scope *scope, struct tv_error *err)
{
	struct module_feed *feed = malloc(sizeof(*feed));
	int ret;

	if (!feed) {
		tv_error_set(err, "module: %m");
		return NULL;
	}
	feed->job_fd = -1;
	if (flags & TV_FEED_JOB)
		ret = feed->job_fd = watch_job(scope, err);
	else
		ret = tv_module_check(err) ?: check_view(tv_feed_view(flags), err);
	if (ret >= 0)
		return feed;
	free(feed);
	return NULL;
}

static int module_read(void *state, unsigned int flags, struct tv_counters *set,
		       struct tv_error *err)
{
	const struct module_feed *feed = state;

	if (feed->job_fd >= 0)
		return tv_snapshot_read_job(set, feed->job_fd, DEVICE_PATH, err);
	if (!tv_snapshot_load(set, TV_DEBUGFS_DIR, tv_feed_view(flags), err))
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
