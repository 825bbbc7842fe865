/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Made-up machines, written out as each kind of dump. It shares no code with the readers. */
#ifndef TESTS_TOOLS_MACHINE_H
#define TESTS_TOOLS_MACHINE_H

#include "../unit/check.h"

#define MACHINE_MAX_KINDS 4

enum format {
	FORMAT_CPUID_R,
	FORMAT_INSTLATX64,
	FORMAT_LIBCPUID,
	FORMAT_X86,
	FORMAT_ARM,
	FORMAT_PPC,
	NR_FORMATS,
};

static const char *const format_names[NR_FORMATS] = {
	"cpuid-r", "instlatx64", "libcpuid", "cpuinfo-x86", "cpuinfo-arm", "cpuinfo-ppc",
};

/* The kinds of one machine all have different ids. */
struct kind {
	u32 id;
	u32 core_type;
	bool pt;
	u32 pt_ecx;
};

static const char machine_brand[48] = "   Made-up CPU  @ 1.00GHz";

static inline void make_kinds(struct kind kinds[MACHINE_MAX_KINDS], enum format format, u64 *seed)
{
	for (u32 i = 0; i < MACHINE_MAX_KINDS; i++) {
		const u32 bits = (random_next(seed) & ~0xfU) | i;

		kinds[i].id = format == FORMAT_PPC ? bits :
			      format == FORMAT_ARM ? bits | 0xf0000 :
						     (bits & 0xf00ff) | 0x600;
		kinds[i].core_type = (0x20 << random_below(seed, 2)) << 24 | random_below(seed, 6);
		kinds[i].pt = random_below(seed, 4);
		kinds[i].pt_ecx = random_next(seed);
	}
}

static inline void write_leaf(FILE *out, enum format format, u32 leaf, u32 subleaf, const u32 *r)
{
	if (format == FORMAT_CPUID_R)
		fprintf(out, "   0x%08x 0x%02x: eax=0x%08x ebx=0x%08x ecx=0x%08x edx=0x%08x\n",
			leaf, subleaf, r[0], r[1], r[2], r[3]);
	else if (format == FORMAT_INSTLATX64)
		fprintf(out, "CPUID %08X: %08X-%08X-%08X-%08X [SL %02X]\n", leaf, r[0], r[1], r[2],
			r[3], subleaf);
	else
		fprintf(out, "%s[%u]=%08x %08x %08x %08x\n",
			subleaf ? "intel_fn14h" : (leaf >> 31 ? "ext_cpuid" : "basic_cpuid"),
			subleaf ?: leaf & 0xff, r[0], r[1], r[2], r[3]);
}

static inline void write_leaves(FILE *out, enum format format, const struct kind *kind)
{
	const u32 basic[0x20][4] = {
		[0] = { 0x1f, 0x756e6547, 0x6c65746e, 0x49656e69 },
		[1] = { kind->id },
		[7] = { 0, kind->pt << 25, 0, 1 << 15 },
		[0x14] = { 1, 0x5f, kind->pt_ecx },
		[0x1a] = { kind->core_type },
	};
	u32 extended[9][4] = { { 0x80000008 } };

	memcpy(&extended[2], machine_brand, sizeof(machine_brand));
	for (u32 i = 0; i < ARRAY_SIZE(basic); i++)
		write_leaf(out, format, i, 0, basic[i]);
	write_leaf(out, format, 0x14, 1, (u32[4]){ 0x02490002, 0x003f003f });
	for (u32 i = 0; i < ARRAY_SIZE(extended); i++)
		write_leaf(out, format, 0x80000000 + i, 0, extended[i]);
}

static inline void write_cpuinfo(FILE *out, enum format format, const struct kind *kind)
{
	const u32 id = kind->id;

	if (format == FORMAT_ARM) {
		fprintf(out, "BogoMIPS\t: 50.00\nFeatures\t: fp asimd cpuid\n");
		fprintf(out, "CPU implementer\t: 0x%02x\nCPU architecture: 8\n", id >> 24);
		fprintf(out, "CPU variant\t: 0x%x\nCPU part\t: 0x%03x\nCPU revision\t: %u\n\n",
			id >> 20 & 15, id >> 4 & 0xfff, id & 15);
	} else if (format == FORMAT_PPC) {
		fprintf(out, "cpu\t\t: made up\nrevision\t: 2.0 (pvr %04x %04x)\n\n", id >> 16,
			id & 0xffff);
	} else {
		fprintf(out, "vendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: %u\n",
			(id >> 12 & 0xf0) | (id >> 4 & 15));
		fprintf(out, "model name\t: %s\nstepping\t: %u\nflags\t\t:", machine_brand,
			id & 15);
		for (int i = 0; i < 150; i++)
			fprintf(out, " %s", i == 99 && kind->pt ? "intel_pt" : "intel_ppin");
		fprintf(out, "\nbogomips\t: 2000.00\n\n");
	}
}

static inline void write_cpu(FILE *out, enum format format, u32 cpu, const struct kind *kind)
{
	if (format == FORMAT_CPUID_R)
		fprintf(out, "CPU %u:\n", cpu);
	else if (format == FORMAT_INSTLATX64)
		fprintf(out, "------[ CPUID Registers / Logical CPU #%u ]------\n", cpu);
	else if (format == FORMAT_LIBCPUID)
		fprintf(out, "_________________ Logical CPU #%u _________________\n", cpu);
	else
		fprintf(out, "processor\t: %u\n", cpu);

	if (format < FORMAT_X86)
		write_leaves(out, format, kind);
	else
		write_cpuinfo(out, format, kind);
}

#endif
