/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TV_PLUGINS_TRACEFS_H
#define TV_PLUGINS_TRACEFS_H

#include <sys/mount.h>
#include <unistd.h>

/* A mount that is attached nowhere, so it makes no difference whether the host has one. */
static inline int mount_tracefs(void)
{
	const int context = fsopen("tracefs", FSOPEN_CLOEXEC);
	int mounted = -1;

	if (context < 0)
		return -1;
	if (!fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		mounted = fsmount(context, FSMOUNT_CLOEXEC, 0);
	close(context);
	return mounted;
}

#endif
