// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fcntl.h>
#include <unistd.h>

#include "daemon/devices.h"

void devices_open(struct devices *devices)
{
	*devices =
		(struct devices){ .fd = open("/sys/kernel/uevent_seqnum", O_RDONLY | O_CLOEXEC) };
}

void devices_close(struct devices *devices)
{
	if (devices->fd >= 0)
		close(devices->fd);
	devices->fd = -1;
}

bool devices_may_have_changed(struct devices *devices)
{
	char now[sizeof(devices->seen)] = "";

	if (pread(devices->fd, now, sizeof(now) - 1, 0) > 0 && !strcmp(now, devices->seen))
		return false;
	memcpy(devices->seen, now, sizeof(now));
	return true;
}
