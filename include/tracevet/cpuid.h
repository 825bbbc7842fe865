/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Which CPUID leaves make an identity. The module, live user code and dumps all go through here. */
#ifndef TRACEVET_CPUID_H
#define TRACEVET_CPUID_H

#include <tracevet/x86.h>

#define TV_LEAF_FEATURES 0x7
#define TV_LEAF_PT 0x14
#define TV_LEAF_INTEL_CORE_TYPE 0x1a
#define TV_LEAF_HYPERVISOR 0x40000000
#define TV_LEAF_NEXT_HYPERVISOR 0x40000100
#define TV_LEAF_EXTENDED 0x80000000
#define TV_LEAF_BRAND 0x80000002
#define TV_LEAF_AMD_CORE_TYPE 0x80000026

#define TV_1_ECX_HYPERVISOR (1U << 31)
#define TV_7_EBX_PT (1U << 25)
#define TV_7_EDX_HYBRID (1U << 15)
#define TV_AMD_EAX_HETEROGENEOUS (1U << 30)
#define TV_AMD_EBX_CORE_TYPE 0xf0000000

struct tv_cpuid_regs {
	u32 eax, ebx, ecx, edx;
};

/* Returns false, with @regs zeroed, for a leaf that a dump lacks. */
typedef bool tv_cpuid_fn(void *ctx, u32 leaf, u32 subleaf, struct tv_cpuid_regs *regs);

/*
 * Fills @out with as much of the @len bytes of @text as fits, and then with zeros. Outer blanks go
 * and inner runs become one space, because copies of one string differ in just that.
 */
static inline void tv_x86_set_string(char *out, size_t size, const char *text, size_t len)
{
	size_t i, used = 0;

	for (i = 0; i < len && text[i] && used + 1 < size; i++) {
		if (text[i] != ' ' && text[i] != '\t')
			out[used++] = text[i];
		else if (used && out[used - 1] != ' ')
			out[used++] = ' ';
	}
	if (used && out[used - 1] == ' ')
		used--;
	memset(out + used, 0, size - used);
}

static inline void tv_x86_set_vendor(struct tv_x86_id *id, const char *text, size_t len)
{
	const struct tv_x86_vendor_id *known;

	tv_x86_set_string(id->vendor, sizeof(id->vendor), text, len);
	known = tv_x86_find_vendor(id->vendor);
	if (known->vendor)
		memcpy(id->vendor, known->string, sizeof(id->vendor));
}

/* Copies out the string in @nr_words registers, each of which starts with its low byte. */
static inline void tv_cpuid_text(char *text, const u32 *words, unsigned int nr_words)
{
	unsigned int i;

	for (i = 0; i < 4 * nr_words; i++)
		text[i] = (char)(words[i / 4] >> i % 4 * 8);
}

static inline void tv_x86_set_hypervisor(struct tv_x86_id *id, const struct tv_cpuid_regs *regs)
{
	char text[12] = "";

	tv_cpuid_text(text, (const u32[]){ regs->ebx, regs->ecx, regs->edx }, 3);
	tv_x86_set_string(id->hypervisor, sizeof(id->hypervisor), text, sizeof(text));
}

static inline void tv_cpuid_hypervisor(struct tv_x86_id *id, tv_cpuid_fn *query, void *ctx)
{
	struct tv_cpuid_regs first, second;

	query(ctx, TV_LEAF_HYPERVISOR, 0, &first);
	tv_x86_set_hypervisor(id, &first);
	if (strcmp(id->hypervisor, "Microsoft Hv") != 0)
		return;

	/* KVM and Xen pose as Hyper-V to please Windows, and then sign a later leaf. */
	query(ctx, TV_LEAF_NEXT_HYPERVISOR, 0, &second);
	tv_x86_set_hypervisor(id, &second);
	if (!tv_x86_hypervisor(id))
		tv_x86_set_hypervisor(id, &first);
}

static inline void tv_cpuid_pt(struct tv_x86_id *id, tv_cpuid_fn *query, void *ctx)
{
	struct tv_cpuid_regs first, second = {};

	if (!query(ctx, TV_LEAF_PT, 0, &first))
		return;
	id->has_pt_regs = true;
	id->no_pt_subleaf = first.eax && !query(ctx, TV_LEAF_PT, 1, &second);
	id->pt_regs[TV_PT_0_EBX] = first.ebx;
	id->pt_regs[TV_PT_0_ECX] = first.ecx;
	id->pt_regs[TV_PT_1_EAX] = second.eax;
	id->pt_regs[TV_PT_1_EBX] = second.ebx;
}

static inline void tv_cpuid_features(struct tv_x86_id *id, u32 max_leaf, tv_cpuid_fn *query,
				     void *ctx)
{
	struct tv_cpuid_regs regs;

	if (max_leaf < TV_LEAF_FEATURES || !query(ctx, TV_LEAF_FEATURES, 0, &regs))
		return;
	id->pt = regs.ebx & TV_7_EBX_PT;
	id->hybrid = regs.edx & TV_7_EDX_HYBRID;
	id->has_core_type = true;
	if (id->pt && max_leaf >= TV_LEAF_PT)
		tv_cpuid_pt(id, query, ctx);
	if (tv_x86_vendor(id) == TV_X86_INTEL && max_leaf >= TV_LEAF_INTEL_CORE_TYPE &&
	    query(ctx, TV_LEAF_INTEL_CORE_TYPE, 0, &regs))
		id->core_type = regs.eax;
}

static inline void tv_cpuid_extended(struct tv_x86_id *id, tv_cpuid_fn *query, void *ctx)
{
	struct tv_cpuid_regs max, regs;
	char brand[3 * sizeof(regs)] = "";
	u32 i;

	/* A CPU that has no extended leaves answers with its highest basic leaf. */
	query(ctx, TV_LEAF_EXTENDED, 0, &max);
	if (max.eax >> 16 != TV_LEAF_EXTENDED >> 16 || max.eax < TV_LEAF_BRAND + 2)
		return;
	for (i = 0; i < 3; i++) {
		query(ctx, TV_LEAF_BRAND + i, 0, &regs);
		tv_cpuid_text(brand + i * sizeof(regs),
			      (const u32[]){ regs.eax, regs.ebx, regs.ecx, regs.edx }, 4);
	}
	tv_x86_set_string(id->brand, sizeof(id->brand), brand, sizeof(brand));

	if (tv_x86_vendor(id) == TV_X86_AMD && max.eax >= TV_LEAF_AMD_CORE_TYPE &&
	    query(ctx, TV_LEAF_AMD_CORE_TYPE, 0, &regs) && regs.eax & TV_AMD_EAX_HETEROGENEOUS) {
		id->hybrid = true;
		id->core_type = regs.ebx & TV_AMD_EBX_CORE_TYPE;
	}
}

/* Fills the zeroed @id. Each leaf traps in a guest, so none is asked for twice or in vain. */
static inline void tv_cpuid_identify(struct tv_x86_id *id, tv_cpuid_fn *query, void *ctx)
{
	struct tv_cpuid_regs first, regs;
	char vendor[12] = "";

	query(ctx, 0, 0, &first);
	tv_cpuid_text(vendor, (const u32[]){ first.ebx, first.edx, first.ecx }, 3);
	tv_x86_set_vendor(id, vendor, sizeof(vendor));

	query(ctx, 1, 0, &regs);
	id->signature = regs.eax;
	id->guest = regs.ecx & TV_1_ECX_HYPERVISOR;
	if (id->guest)
		tv_cpuid_hypervisor(id, query, ctx);
	tv_cpuid_features(id, first.eax, query, ctx);
	tv_cpuid_extended(id, query, ctx);
}

#ifdef __x86_64__
/* The tv_cpuid_fn that asks the CPU that it runs on. */
static inline bool tv_cpuid_here(void *ctx __attribute__((__unused__)), u32 leaf, u32 subleaf,
				 struct tv_cpuid_regs *regs)
{
	asm volatile("cpuid"
		     : "=a"(regs->eax), "=b"(regs->ebx), "=c"(regs->ecx), "=d"(regs->edx)
		     : "a"(leaf), "c"(subleaf));
	return true;
}
#endif

#endif
