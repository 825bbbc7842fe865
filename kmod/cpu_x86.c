// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <asm/processor.h>

#include <tracevet/cpu_record.h>
#include <tracevet/cpuid.h>

#include "cpus.h"

void tv_cpu_read(struct tv_cpu_id *id)
{
	id->arch = TV_ARCH_X86;
	tv_cpuid_identify(&id->x86, tv_cpuid_here, NULL);
}

/* Microcode can be loaded late, so its revision is not kept with the identity. */
void tv_cpu_show(struct seq_file *seq, unsigned int cpu, const struct tv_cpu_id *id)
{
	tv_print_x86(seq, cpu, &id->x86, cpu_data(cpu).microcode);
}
