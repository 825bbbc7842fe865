/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TV_CLI_COMMANDS_H
#define TV_CLI_COMMANDS_H

#include "cli/cli.h"

extern const struct command cmd_summary;
extern const struct command cmd_cpu;
extern const struct command cmd_errors;
extern const struct command cmd_report;
extern const struct command cmd_explain;
extern const struct command cmd_scan;
extern const struct command cmd_dump;
extern const struct command cmd_doctor;
extern const struct command cmd_run;

#endif
