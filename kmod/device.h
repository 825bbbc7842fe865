/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* /dev/tracevet */
#ifndef TV_DEVICE_H
#define TV_DEVICE_H

/* A device that cannot be registered is an unavailable source. */
void tv_device_init(void);
void tv_device_exit(void);

#endif
