// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/debugfs.h>
#include <linux/module.h>

#include <tracevet/version.h>

#include "account.h"
#include "cpus.h"
#include "device.h"
#include "events.h"
#include "files.h"
#include "hooks.h"
#include "job.h"

static struct dentry *dir;

static int start_counting(void)
{
	int ret = tv_account_init();

	if (ret)
		return ret;
	ret = tv_events_init();
	if (ret)
		goto exit_account;
	tv_files_init();
	ret = tv_hooks_init();
	if (ret)
		goto exit_events;
	tv_opens_init();
	return 0;

exit_events:
	tv_events_exit();
exit_account:
	tv_account_exit();
	return ret;
}

static void stop_counting(void)
{
	tv_opens_exit();
	tv_hooks_exit();
	tv_jobs_exit();
	tv_events_exit();
	tv_account_exit();
}

static int __init tracevet_init(void)
{
	int ret = start_counting();

	if (ret)
		return ret;
	dir = debugfs_create_dir(KBUILD_MODNAME, NULL);
	ret = PTR_ERR_OR_ZERO(dir) ?: tv_cpus_init(dir);
	if (ret) {
		debugfs_remove(dir);
		stop_counting();
		return ret;
	}
	/* Nothing may fail the load from here on: an open file would outlive the module. */
	tv_device_init();
	tv_files_create(dir);
	return 0;
}

static void __exit tracevet_exit(void)
{
	tv_device_exit();
	debugfs_remove(dir);
	tv_cpus_exit();
	stop_counting();
}

module_init(tracevet_init);
module_exit(tracevet_exit);

MODULE_DESCRIPTION("CPU identity and trace-loss counters in debugfs");
MODULE_LICENSE("Dual MIT/GPL");
MODULE_VERSION(TV_VERSION);
