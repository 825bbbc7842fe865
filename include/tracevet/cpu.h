/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One CPU's identity on any architecture: raw numbers only, and the names that follow from them. */
#ifndef TRACEVET_CPU_H
#define TRACEVET_CPU_H

#include <tracevet/arm.h>
#include <tracevet/ppc.h>
#include <tracevet/x86_pt.h>

enum tv_arch {
	TV_ARCH_X86,
	TV_ARCH_ARM,
	TV_ARCH_PPC,
	TV_NR_ARCHS,
};

struct tv_cpu_id {
	enum tv_arch arch;
	union {
		struct tv_x86_id x86;
		struct tv_arm_id arm;
		struct tv_ppc_id ppc;
	};
};

static inline const char *tv_arch_name(enum tv_arch arch)
{
	return arch == TV_ARCH_X86 ? "x86" : arch == TV_ARCH_ARM ? "arm" : "ppc";
}

/* Leaf 1 EAX, MIDR or PVR. */
static inline u32 tv_cpu_raw_id(const struct tv_cpu_id *id)
{
	if (id->arch == TV_ARCH_X86)
		return id->x86.signature;
	return id->arch == TV_ARCH_ARM ? id->arm.midr : id->ppc.pvr;
}

/* On x86 it is CPUID's string, such as GenuineIntel. This and the next two may be NULL. */
static inline const char *tv_cpu_vendor(const struct tv_cpu_id *id)
{
	if (id->arch == TV_ARCH_X86)
		return *id->x86.vendor ? id->x86.vendor : NULL;
	return id->arch == TV_ARCH_ARM ? tv_arm_vendor(id->arm.midr) : tv_ppc_vendor(id->ppc.pvr);
}

/* The x86 codename, Arm part or POWER generation. */
static inline const char *tv_cpu_name(const struct tv_cpu_id *id)
{
	if (id->arch == TV_ARCH_X86)
		return tv_x86_name(&id->x86);
	return id->arch == TV_ARCH_ARM ? tv_arm_name(id->arm.midr) : tv_ppc_name(id->ppc.pvr);
}

static inline const char *tv_cpu_core(const struct tv_cpu_id *id)
{
	return id->arch == TV_ARCH_X86 ? tv_x86_core(&id->x86) : NULL;
}

static inline bool tv_cpu_has_pt(const struct tv_cpu_id *id)
{
	return id->arch == TV_ARCH_X86 && id->x86.pt;
}

#endif
