// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A program has its plugins beside it, where make and make install both put them. */
#include <unistd.h>

#include "lib/base/plugin.h"

int tv_plugin_path(char path[static PATH_MAX], const char *file, struct tv_error *err)
{
	const ssize_t len = readlink("/proc/self/exe", path, PATH_MAX - NAME_MAX - 1);
	char *slash = len > 0 ? memrchr(path, '/', len) : NULL;

	if (!slash)
		return tv_fail(err, "cannot find %s: /proc/self/exe: %m", file);
	memcpy(slash + 1, file, strlen(file) + 1);
	return 0;
}
