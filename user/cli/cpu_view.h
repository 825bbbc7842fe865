/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Core types as `tracevet` and `tracevet cpu` both show them. */
#ifndef TV_CLI_CPU_VIEW_H
#define TV_CLI_CPU_VIEW_H

#include "lib/base/json.h"
#include "lib/cpu/cpus.h"

/* A table with a row for each core type, then a line on any CPUs that it does not describe. */
void cpu_types_print(FILE *out, const struct tv_cpus *cpus, unsigned int indent);

/* Adds "core_types", "offline", "unread" and any "note" to the open object. */
void cpu_types_json(struct tv_json *json, const struct tv_cpus *cpus);

#endif
