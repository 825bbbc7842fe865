// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/err.h>
#include <linux/module.h>

#include <tracevet/version.h>

#include "account.h"
#include "cpus.h"
#include "device.h"
#include "events.h"
#include "files.h"
#include "hooks.h"
#include "job.h"
#include "overruns.h"

static int __init tracevet_init(void)
{
	struct device *device;
	int ret;

	tv_files_init();
	ret = tv_cpus_init();
	if (ret)
		return ret;
	ret = tv_account_init();
	if (ret)
		goto exit_cpus;
	ret = tv_events_init();
	if (ret)
		goto exit_account;
	tv_overruns_init(); /* the hooks adopt its readers with their events */
	ret = tv_hooks_init();
	if (ret)
		goto exit_events;
	tv_opens_init();

	/* The last step that may fail: an open device would outlive a failed load. */
	device = tv_device_init();
	ret = PTR_ERR_OR_ZERO(device);
	if (ret)
		goto exit_hooks;
	tv_files_create(device);
	return 0;

exit_hooks:
	tv_opens_exit();
	tv_hooks_exit();
exit_events:
	tv_overruns_exit();
	tv_events_exit();
exit_account:
	tv_account_exit();
exit_cpus:
	tv_cpus_exit();
	return ret;
}

static void __exit tracevet_exit(void)
{
	tv_files_remove();
	tv_device_exit();
	tv_opens_exit();
	tv_hooks_exit();
	tv_overruns_exit();
	tv_jobs_exit();
	tv_events_exit();
	tv_account_exit();
	tv_cpus_exit();
}

module_init(tracevet_init);
module_exit(tracevet_exit);

MODULE_DESCRIPTION("CPU identity and trace-loss counters in debugfs");
MODULE_LICENSE("Dual MIT/GPL");
MODULE_VERSION(TV_VERSION);
