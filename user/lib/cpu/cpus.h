/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A machine's CPUs, live or saved, grouped by core type. <tracevet/cpu.h> names them. */
#ifndef TV_CPU_CPUS_H
#define TV_CPU_CPUS_H

#include <stdio.h>

#include <tracevet/cpu.h>

#include "lib/base/text.h"

#define TV_MAX_CPUS 65536
#define TV_MAX_CORE_TYPES 256
#define TV_CPU_DUMP_LIMIT (128 << 20)

enum tv_cpu_source {
	TV_CPU_LIVE, /* read by this process, on each CPU */
	TV_CPU_MODULE,
	TV_CPU_SAVED, /* a copy of a cpus file */
	TV_CPU_CPUINFO,
	TV_CPU_CPUID_DUMP,
};

/* CPUs whose identities are equal. */
struct tv_core_type {
	struct tv_cpu_id id;
	char *cpus; /* "0-3,8" */
	unsigned int count;
	u32 microcode; /* the oldest among them; 0 if it is not known */
	bool mixed_microcode;
};

struct tv_cpus {
	enum tv_cpu_source source;
	struct tv_core_type *types; /* at least one, in the order of their first CPUs */
	unsigned int nr_types;
	char *offline; /* a list like "0-3,8", or "" */
	char *unread; /* likewise: out of this process's reach, or blank in a dump */
	bool one_id_block; /* an old Arm kernel gave one CPU's identity for all of them */
	bool pt_unknown; /* an x86 dump lacks the line that would show Intel PT */
	struct tv_cpu_slot *slots; /* by CPU number; private */
	unsigned int nr_slots;
};

/*
 * Each of these fills @cpus, for tv_cpus_free(), or fails and leaves it empty.
 *
 * tv_cpus_live() takes the module's file if it may read it, and else does as tv_cpus_probe().
 */
int tv_cpus_live(struct tv_cpus *cpus, struct tv_error *err);
/* Runs the calling thread on each CPU that its cpuset allows, then restores its affinity. */
int tv_cpus_probe(struct tv_cpus *cpus, struct tv_error *err);
/* @path is a dump of any known format, "-", or a directory that has a cpus file. */
int tv_cpus_load(struct tv_cpus *cpus, const char *path, struct tv_error *err);
int tv_cpus_parse(struct tv_cpus *cpus, struct tv_text *text, struct tv_error *err);

void tv_cpus_free(struct tv_cpus *cpus);

/* Writes a cpus file, as the module does. */
void tv_cpus_write(FILE *out, const struct tv_cpus *cpus);

/*
 * Parses the string by which perf identifies a CPU of @arch:
 *
 *	x86	GenuineIntel,6,85,4 (decimal), or GenuineIntel-6-55-4 (model and stepping in hex).
 *		The stepping may be missing.
 *	arm	the MIDR in hex, with or without 0x
 *	ppc	the PVR likewise, or its halves in decimal, as in 78,4610
 */
bool tv_cpu_id_parse(struct tv_cpu_id *id, enum tv_arch arch, const char *text);

/* From uname's machine, as perf.data also has it. Returns TV_NR_ARCHS for any other. */
enum tv_arch tv_arch_of_machine(const char *machine);

#endif
