/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Reads and rewrites the `perf record` command line that a recording keeps. */
#ifndef TV_PERFDATA_CMDLINE_H
#define TV_PERFDATA_CMDLINE_H

#include "lib/perfdata/perfdata.h"

/* Options go by their letter, in whichever form the command has them. */
struct tv_perf_setting {
	char letter;
	char value[48];
};

/* Whether the recording is known to be `perf record`'s own work, or `perf sched record`'s. */
bool tv_perf_is_record_command(const struct tv_perf_info *info);

/* "sched" for `perf sched record`, and "" for plain `perf record` or an unknown command. */
const char *tv_perf_subcommand(const struct tv_perf_info *info);

/* The last value that the command gives to an option, or NULL. */
const char *tv_perf_option(const struct tv_perf_info *info, char letter);

/* The word after the first that is @name, or NULL. simpleperf has no other form of option. */
const char *tv_simpleperf_option(const struct tv_perf_info *info, const char *name);

/*
 * The command with @setting in force, as one line for a shell, and for free(). Returns NULL if the
 * command is not known, or without memory.
 */
char *tv_perf_rewrite_command(const struct tv_perf_info *info,
			      const struct tv_perf_setting *settings, size_t nr_settings);

#endif
