// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <sys/stat.h>

#include "lib/base/append.h"
#include "lib/job/cgroup.h"

#define INITIAL_NAMESPACE 0xeffffffb /* the kernel's PROC_CGROUP_INIT_INO */

static const char *without_prefix(const char *text)
{
	static const char prefixes[][24] = { "/sys/fs/cgroup/unified", "/sys/fs/cgroup", "0::" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		const size_t len = strlen(prefixes[i]);

		if (!strncmp(text, prefixes[i], len) && strchr("/", text[len]))
			return text + len;
	}
	return text;
}

/* An empty text is more likely an unset variable than a wish for the whole host. */
int tv_cgroup_parse(char path[static TV_CGROUP_SIZE], const char *text, struct tv_error *err)
{
	const char *name = without_prefix(text);

	if (!*text || strpbrk(text, "\r\n"))
		return tv_fail(err, "one path, such as /ci.slice, not '%s'", text);
	*path = '\0';
	for (size_t len; *(name += strspn(name, "/")); name += len) {
		len = strcspn(name, "/");
		if (len <= 2 && strspn(name, ".") == len)
			return tv_fail(err, "a path without '.' and '..', not '%s'", text);
		if (strlen(path) + 1 + len >= TV_CGROUP_SIZE)
			return tv_fail(err, "a path of under %d bytes", TV_CGROUP_SIZE);
		tv_append(path, TV_CGROUP_SIZE, "/%.*s", (int)len, name);
	}
	if (!*path)
		tv_append(path, TV_CGROUP_SIZE, "/");
	return 0;
}

int tv_cgroup_check_namespace(struct tv_error *err)
{
	struct stat namespace;

	if (stat("/proc/self/ns/cgroup", &namespace))
		return tv_fail(err, "/proc/self/ns/cgroup: %m");
	if (namespace.st_ino != INITIAL_NAMESPACE)
		return tv_fail(err, "this container has cgroup paths of its own; run tracevet on "
				    "the host, or give the container --cgroupns=host");
	return 0;
}
