/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* /dev/tracevet */
#ifndef TV_DEVICE_H
#define TV_DEVICE_H

/* Returns the device, or an ERR_PTR(). */
struct device *tv_device_init(void);
void tv_device_exit(void);

#endif
