// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <dlfcn.h>

#include "lib/base/plugin.h"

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
