/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TV_CLI_COMMANDS_H
#define TV_CLI_COMMANDS_H

#include "cli/cli.h"

#pragma weak cmd_summary
#pragma weak cmd_cpu
#pragma weak cmd_errors
#pragma weak cmd_report
#pragma weak cmd_explain
#pragma weak cmd_scan
#pragma weak cmd_dump
#pragma weak cmd_doctor
#pragma weak cmd_run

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
