// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The library's plugins are in a folder of LIBDIR that is named for the release, since what passes
 * between the two may change with each. rules.mk builds this file once for each form of the library.
 */
#include <dlfcn.h>
#include <stdio.h>

#include <tracevet/version.h>

#include "lib/base/append.h"
#include "lib/base/plugin.h"

/* The shared library knows where it is, so an installed tree can be moved. The archive cannot. */
static int find_libdir(char path[static PATH_MAX], struct tv_error *err __attribute__((unused)))
{
#ifdef LIBDIR
	snprintf(path, PATH_MAX, "%s", LIBDIR);
#else
	static const char inside;
	void *self;
	Dl_info info;

	if (!dladdr1(&inside, &info, &self, RTLD_DL_LINKMAP) || dlinfo(self, RTLD_DI_ORIGIN, path))
		return tv_fail(err, "libtracevet cannot tell where it was loaded from");
#endif
	return 0;
}

int tv_plugin_path(char path[static PATH_MAX], const char *file, struct tv_error *err)
{
	if (find_libdir(path, err))
		return -1;
	tv_append(path, PATH_MAX, "/tracevet-" TV_VERSION "/%s", file);
	return 0;
}
