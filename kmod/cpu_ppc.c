// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <tracevet/cpu_record.h>

#include <asm/cputable.h>
#include <asm/reg.h>

#include "cpus.h"

/* An architected PVR is in no register: firmware hands it over, and it selects cur_cpu_spec. */
void tv_cpu_read(struct tv_cpu_id *id)
{
	id->arch = TV_ARCH_PPC;
	id->ppc.pvr = mfspr(SPRN_PVR);
	if (tv_pvr_is_architected(cur_cpu_spec->pvr_value))
		id->ppc.architected_pvr = cur_cpu_spec->pvr_value;
}

void tv_cpu_show(struct seq_file *seq, unsigned int cpu, const struct tv_cpu_id *id)
{
	tv_print_ppc(seq, cpu, &id->ppc);
}
