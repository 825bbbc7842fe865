/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* /dev/tracevet takes report lines (<tracevet/report.h>) and one request. */
#ifndef TRACEVET_DEVICE_H
#define TRACEVET_DEVICE_H

#include <linux/ioctl.h>

#define TV_DEVICE "tracevet"

/*
 * Returns a descriptor that reads as an errors file followed by a sources file, with the kernel's
 * counts for the caller's descendants alone. Counting ends when it is closed.
 */
#define TV_IOC_WATCH_JOB _IO('t', 0xe7)

#endif
