// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <tracevet/cpu_record.h>

#include <asm/cputype.h>

#include "cpus.h"

/* The kernel's sanitised copy of DFR0 would hide a feature that only some cores have. */
void tv_cpu_read(struct tv_cpu_id *id)
{
	id->arch = TV_ARCH_ARM;
	id->arm.midr = read_cpuid_id();
	id->arm.dfr0 = read_cpuid(ID_AA64DFR0_EL1);
	id->arm.has_dfr0 = true;
}

void tv_cpu_show(struct seq_file *seq, unsigned int cpu, const struct tv_cpu_id *id)
{
	tv_print_arm(seq, cpu, &id->arm);
}
