/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TRACEVET_VERSION_H
#define TRACEVET_VERSION_H

#define TV_VERSION "0.1.0"

#endif
