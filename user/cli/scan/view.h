/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A scan's result, for people and for programs. */
#ifndef TV_CLI_SCAN_VIEW_H
#define TV_CLI_SCAN_VIEW_H

#include "lib/cpu/cpus.h"
#include "lib/scan/scan.h"

void scan_print(const char *path, const struct tv_scan *scan);
void scan_json(const char *path, const struct tv_scan *scan);

static inline const char *scan_format(const struct tv_scan *scan)
{
	if (!scan->is_perf)
		return "raw";
	if (scan->info.is_directory)
		return "directory";
	return scan->info.is_pipe ? "pipe" : "file";
}

/* Returns false if the recording does not identify its CPU. */
static inline bool scan_cpu(const struct tv_scan *scan, struct tv_cpu_id *id)
{
	const enum tv_arch arch = tv_arch_of_machine(scan->info.arch);

	return arch != TV_NR_ARCHS && tv_cpu_id_parse(id, arch, scan->info.cpu_id);
}

#endif
