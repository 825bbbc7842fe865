// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <dlfcn.h>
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

const void *tv_plugin_load(const char *file, const char *symbol, struct tv_error *err)
{
	char path[PATH_MAX];
	void *handle, *found;

	if (tv_plugin_path(path, file, err))
		return NULL;
	handle = dlopen(path, RTLD_NOW);
	found = handle ? dlsym(handle, symbol) : NULL;
	if (!found)
		tv_error_set(err, "%s", dlerror());
	return found;
}
