/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TV_CLI_SIGBUS_H
#define TV_CLI_SIGBUS_H

#include "lib/perfdata/input.h"

/* Takes over SIGBUS, so that scans can map their files, one at a time. */
struct tv_file_map *cli_file_map(void);

#endif
