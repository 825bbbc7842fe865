/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A scan's result, for people and for programs. */
#ifndef TV_CLI_SCAN_VIEW_H
#define TV_CLI_SCAN_VIEW_H

#include <tracevet/cpuid.h>

#include "lib/base/json.h"
#include "lib/cpu/cpus.h"
#include "lib/scan/scan.h"

/* The whole report, and the one line that stands for it among many. */
void scan_print(const char *path, const struct tv_scan *scan, const struct tv_tolerance *tolerance);
void scan_print_line(FILE *out, const char *path, const struct tv_scan *scan,
		     const struct tv_tolerance *tolerance);
void scan_json(struct tv_json *json, const char *path, const struct tv_scan *scan,
	       const struct tv_tolerance *tolerance);
void scan_json_refusal(struct tv_json *json, const char *path, const struct tv_error *err);

/* What comes before and after the report's counts. */
void scan_print_verdict(const char *path, const struct tv_scan *scan,
			const struct tv_tolerance *tolerance);
void scan_print_causes(FILE *out, const struct tv_scan *scan);

#define SCAN_INDENT 2

/* Prints nothing for an empty @text. */
void scan_print_field(const char *label, const char *text);

static inline const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}

/* Returns false if the recording does not identify its CPU. */
static inline bool scan_cpu(const struct tv_scan *scan, struct tv_cpu_id *id)
{
	const enum tv_arch arch = tv_arch_of_machine(scan->info.arch);

	if (arch == TV_NR_ARCHS || !tv_cpu_id_parse(id, arch, scan->info.cpu_id))
		return false;
	/* Some models go by several names, which only the brand string tells apart. */
	if (arch == TV_ARCH_X86)
		tv_x86_set_string(id->x86.brand, sizeof(id->x86.brand), scan->info.cpu_text,
				  strlen(scan->info.cpu_text));
	return true;
}

#endif
