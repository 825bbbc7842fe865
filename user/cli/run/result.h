/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What `run` found, for people and for programs. */
#ifndef TV_CLI_RUN_RESULT_H
#define TV_CLI_RUN_RESULT_H

#include <stdio.h>

#include "lib/job/run.h"

void result_print(FILE *out, const struct tv_run *run);
void result_json(FILE *out, const struct tv_run *run);

#endif
