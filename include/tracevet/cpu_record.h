/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A line of the cpus file, as the module and user code both write it; docs/cpu.md lists the keys.
 * Each architecture has a function of its own, so that the module carries one set of tables.
 */
#ifndef TRACEVET_CPU_RECORD_H
#define TRACEVET_CPU_RECORD_H

#include <tracevet/cpu.h>
#include <tracevet/record.h>

#ifdef __KERNEL__
#include <linux/seq_file.h>
#define tv_stream struct seq_file
#define tv_print seq_printf
#else
#include <stdio.h>
#define tv_stream FILE
#define tv_print fprintf
#endif

#define TV_CPUS_FILE "cpus"
#define TV_CPU_OFFLINE "offline"
#define TV_CPU_UNREAD "unread"

/* Leaves out what is not known. No string is longer than a brand. */
static inline void tv_print_string(tv_stream *out, const char *key, const char *value)
{
	char quoted[TV_QUOTED_SIZE(sizeof(((struct tv_x86_id *)0)->brand))];

	if (value && *value)
		tv_print(out, " %s=%s", key, tv_quote(quoted, value));
}

static inline void tv_print_cpu_state(tv_stream *out, unsigned int cpu, const char *state)
{
	tv_print(out, "cpu=%u state=%s\n", cpu, state);
}

static inline void tv_print_cpu_start(tv_stream *out, unsigned int cpu, enum tv_arch arch, u32 id,
				      const char *vendor, const char *name)
{
	tv_print(out, "cpu=%u arch=%s id=0x%08x", cpu, tv_arch_name(arch), id);
	tv_print_string(out, "vendor", vendor);
	tv_print_string(out, "name", name);
}

static inline void tv_print_pt(tv_stream *out, const struct tv_x86_id *id)
{
	const char *before = " pt_caps=";
	unsigned int i;

	for (i = 0; i < TV_PT_NR_REGS && tv_pt_reg_is_known(id, i); i++)
		tv_print(out, " %s=0x%x", tv_pt_reg_name(i), id->pt_regs[i]);
	for (i = 0; i < TV_PT_NR_CAPS; i++) {
		if (!tv_pt_cap(id, i))
			continue;
		tv_print(out, "%s%s", before, tv_pt_field(i)->name);
		if (tv_pt_field(i)->bits > 1)
			tv_print(out, ":0x%x", tv_pt_cap(id, i));
		before = ",";
	}
	before = " pt_errata=";
	for (i = 0; i < TV_PT_NR_ERRATA; i++) {
		if (!tv_pt_has_erratum(id, i))
			continue;
		tv_print(out, "%s%s", before, tv_pt_erratum_name(i));
		before = ",";
	}
}

static inline void tv_print_x86(tv_stream *out, unsigned int cpu, const struct tv_x86_id *id,
				u32 microcode)
{
	tv_print_cpu_start(out, cpu, TV_ARCH_X86, id->signature, id->vendor, tv_x86_name(id));
	tv_print_string(out, "core", tv_x86_core(id));
	tv_print_string(out, "role", tv_x86_role(id));
	tv_print(out, " family=%u model=0x%02x", tv_x86_family(id->signature),
		 tv_x86_model(id->signature));
	if (id->no_stepping)
		tv_print(out, " no_stepping=1");
	else
		tv_print(out, " stepping=%u", tv_x86_stepping(id->signature));
	tv_print_string(out, "brand", id->brand);
	if (id->has_core_type)
		tv_print(out, " hybrid=%d core_type=0x%x", id->hybrid, id->core_type);
	if (microcode)
		tv_print(out, " microcode=0x%x", microcode);
	tv_print(out, " guest=%d", id->guest);
	tv_print_string(out, "hypervisor_id", id->hypervisor);
	tv_print_string(out, "hypervisor", tv_x86_hypervisor(id));
	tv_print(out, " pt=%d", id->pt);
	if (id->pt)
		tv_print_pt(out, id);
	tv_print(out, "\n");
}

static inline void tv_print_arm(tv_stream *out, unsigned int cpu, const struct tv_arm_id *id)
{
	const u32 midr = id->midr;

	tv_print_cpu_start(out, cpu, TV_ARCH_ARM, midr, tv_arm_vendor(midr), tv_arm_name(midr));
	tv_print(out, " implementer=0x%02x part=0x%03x variant=%u revision=%u",
		 tv_midr_implementer(midr), tv_midr_part(midr), tv_midr_variant(midr),
		 tv_midr_revision(midr));
	if (id->has_dfr0)
		tv_print(out, " dfr0=0x%llx spe=%u trbe=%u trace_unit=%u", id->dfr0,
			 tv_arm_spe(id->dfr0), tv_arm_trbe(id->dfr0), tv_arm_trace_unit(id->dfr0));
	tv_print(out, "\n");
}

static inline void tv_print_ppc(tv_stream *out, unsigned int cpu, const struct tv_ppc_id *id)
{
	tv_print_cpu_start(out, cpu, TV_ARCH_PPC, id->pvr, tv_ppc_vendor(id->pvr),
			   tv_ppc_name(id->pvr));
	if (id->architected_pvr) {
		tv_print(out, " architected_pvr=0x%08x", id->architected_pvr);
		tv_print_string(out, "architected", tv_ppc_name(id->architected_pvr));
	}
	tv_print(out, "\n");
}

#endif
