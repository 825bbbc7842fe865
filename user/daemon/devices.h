/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Whether any device, CPU or module has come or gone, which costs less than to look at each. */
#ifndef TV_DAEMON_DEVICES_H
#define TV_DAEMON_DEVICES_H

#include <tracevet/types.h>

struct devices {
	int fd;
	char seen[24];
};

void devices_open(struct devices *devices);
void devices_close(struct devices *devices);

/* Since the last call. Where the kernel does not say, the answer is always yes. */
bool devices_may_have_changed(struct devices *devices);

#endif
