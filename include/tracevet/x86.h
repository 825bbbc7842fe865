/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* x86 cores, by what CPUID says of them. Look-ups return NULL for what the tables do not know. */
#ifndef TRACEVET_X86_H
#define TRACEVET_X86_H

#include <tracevet/types.h>

/* The registers of leaf 0x14 that hold capabilities, by subleaf. */
enum tv_pt_reg {
	TV_PT_0_EBX,
	TV_PT_0_ECX,
	TV_PT_1_EAX,
	TV_PT_1_EBX,
	TV_PT_NR_REGS,
};

/* Strings have no outer blanks, and are empty where they are not known. */
struct tv_x86_id {
	char vendor[13];
	char brand[49];
	char hypervisor[13]; /* its signature */
	bool guest; /* a hypervisor says that it is there */
	bool no_stepping; /* the signature's stepping is not known, and is 0 */
	bool has_core_type; /* hybrid and core_type are known, as they are not from /proc/cpuinfo */
	bool hybrid;
	bool pt;
	bool has_pt_regs;
	bool no_pt_subleaf; /* of those, a dump lacks the TV_PT_1_ ones */
	u32 signature; /* leaf 1 EAX */
	u32 core_type; /* Intel: leaf 0x1a EAX. AMD: bits 31:28 of leaf 0x80000026 EBX, in place. */
	u32 pt_regs[TV_PT_NR_REGS];
};

#define TV_INTEL_TYPE_ATOM 0x20
#define TV_INTEL_TYPE_CORE 0x40

enum tv_x86_vendor {
	TV_X86_OTHER,
	TV_X86_INTEL,
	TV_X86_AMD,
	TV_X86_CENTAUR,
	TV_X86_HYGON,
};

struct tv_x86_vendor_id {
	u8 vendor;
	char string[13];
};

#define TV_X86_ANY_STEPPING 0xffff

struct tv_x86_model {
	u8 vendor, family, model;
	u16 steppings; /* a bit for each */
	char brand[14];
	char name[40];
	char core[32];
};

struct tv_x86_hybrid {
	u8 vendor, family, model;
	u32 core_type;
	char core[16];
};

struct tv_x86_range {
	u8 vendor, family, first, last;
	char core[8];
};

static inline u32 tv_x86_family(u32 signature)
{
	const u32 family = signature >> 8 & 0xf;

	return family == 0xf ? family + (signature >> 20 & 0xff) : family;
}

static inline u32 tv_x86_model(u32 signature)
{
	const u32 model = signature >> 4 & 0xf;

	return tv_x86_family(signature) >= 6 ? model | (signature >> 12 & 0xf0) : model;
}

static inline u32 tv_x86_stepping(u32 signature)
{
	return signature & 0xf;
}

/* Returns 0 where no signature has these values. */
static inline u32 tv_x86_signature(u64 family, u64 model, u64 stepping)
{
	const u64 base = family < 0xf ? family : 0xf;

	if (family - base > 0xff || model > (family >= 6 ? 0xff : 0xf) || stepping > 0xf)
		return 0;
	return (family - base) << 20 | (model >> 4) << 16 | base << 8 | (model & 0xf) << 4 |
	       stepping;
}

/* The whole table, ended by TV_X86_OTHER. */
static inline const struct tv_x86_vendor_id *tv_x86_vendors(void)
{
	static const struct tv_x86_vendor_id vendors[] = {
#define TV_X86_VENDOR(vendor, string) { TV_X86_##vendor, string },
#include <tracevet/tables/x86-vendors.def>
#undef TV_X86_VENDOR
		{}
	};

	return vendors;
}

/* Matches in any letter case. Returns the table's end for an unknown @string. */
static inline const struct tv_x86_vendor_id *tv_x86_find_vendor(const char *string)
{
	const struct tv_x86_vendor_id *row = tv_x86_vendors();

	while (row->vendor && strcasecmp(row->string, string) != 0)
		row++;
	return row;
}

static inline enum tv_x86_vendor tv_x86_vendor(const struct tv_x86_id *id)
{
	return tv_x86_find_vendor(id->vendor)->vendor;
}

/* The string that CPUID has for the vendor of a table's row. */
static inline const char *tv_x86_vendor_string(enum tv_x86_vendor vendor)
{
	const struct tv_x86_vendor_id *row = tv_x86_vendors();

	while (row->vendor && row->vendor != vendor)
		row++;
	return row->string;
}

/* The whole table, ended by TV_X86_OTHER like the next two. */
TV_ONE_COPY(const struct tv_x86_model *tv_x86_models(void))
{
	enum {
		ANY = TV_X86_ANY_STEPPING
	};
	static const struct tv_x86_model models[] = {
#define S(first, last) ((2 << (last)) - (1 << (first)))
#define TV_X86_MODEL(vendor, ...) { TV_X86_##vendor, __VA_ARGS__ },
#include <tracevet/tables/x86-models.def>
#ifndef __KERNEL__
#include <tracevet/tables/x86-models-32.def>
#endif
#undef TV_X86_MODEL
#undef S
		{}
	};

	return models;
}

TV_ONE_COPY(const struct tv_x86_hybrid *tv_x86_hybrids(void))
{
	static const struct tv_x86_hybrid hybrids[] = {
#define TV_X86_HYBRID(vendor, ...) { TV_X86_##vendor, __VA_ARGS__ },
#include <tracevet/tables/x86-hybrid.def>
#undef TV_X86_HYBRID
		{}
	};

	return hybrids;
}

static inline const struct tv_x86_range *tv_x86_ranges(void)
{
	static const struct tv_x86_range ranges[] = {
#define TV_X86_RANGE(vendor, ...) { TV_X86_##vendor, __VA_ARGS__ },
#include <tracevet/tables/x86-ranges.def>
#undef TV_X86_RANGE
		{}
	};

	return ranges;
}

static inline bool tv_x86_brand_starts(const char *brand, const char *pattern)
{
	for (; *pattern; brand++, pattern++) {
		if (*pattern == '#' ? *brand < '0' || *brand > '9' :
				      strncasecmp(brand, pattern, 1) != 0)
			return false;
	}
	return true;
}

static inline bool tv_x86_brand_has(const char *brand, const char *pattern)
{
	do {
		if (tv_x86_brand_starts(brand, pattern))
			return true;
	} while (*brand++);
	return false;
}

static inline const struct tv_x86_model *tv_x86_find_model(const struct tv_x86_id *id)
{
	const u32 family = tv_x86_family(id->signature), model = tv_x86_model(id->signature);
	const u16 steppings =
		id->no_stepping ? TV_X86_ANY_STEPPING : 1 << tv_x86_stepping(id->signature);
	const enum tv_x86_vendor vendor = tv_x86_vendor(id);
	const struct tv_x86_model *row;

	for (row = tv_x86_models(); row->vendor; row++) {
		if (row->vendor == vendor && row->family == family && row->model == model &&
		    (row->steppings & steppings) == steppings &&
		    tv_x86_brand_has(id->brand, row->brand))
			return row;
	}
	return NULL;
}

/* The codename. */
static inline const char *tv_x86_name(const struct tv_x86_id *id)
{
	const struct tv_x86_model *row = tv_x86_find_model(id);

	return row && *row->name ? row->name : NULL;
}

static inline const char *tv_x86_hybrid_core(const struct tv_x86_id *id)
{
	const u32 family = tv_x86_family(id->signature), model = tv_x86_model(id->signature);
	/*
	 * A hybrid design that is sold or booted with P-cores only may leave leaf 0x1a at zero.
	 * So does a hypervisor whose virtual CPUs move between both kinds, but that hides PT too.
	 */
	const bool all_p =
		id->has_core_type && !id->core_type && !id->hybrid && (!id->guest || id->pt);
	const enum tv_x86_vendor vendor = tv_x86_vendor(id);
	const struct tv_x86_hybrid *row;

	for (row = tv_x86_hybrids(); row->vendor; row++) {
		if (row->vendor != vendor || row->family != family || row->model != model)
			continue;
		if (row->core_type == id->core_type ||
		    (all_p && row->core_type >> 24 == TV_INTEL_TYPE_CORE))
			return row->core;
	}
	return NULL;
}

static inline const char *tv_x86_range_core(const struct tv_x86_id *id)
{
	const u32 family = tv_x86_family(id->signature), model = tv_x86_model(id->signature);
	const enum tv_x86_vendor vendor = tv_x86_vendor(id);
	const struct tv_x86_range *row;

	for (row = tv_x86_ranges(); row->vendor; row++) {
		if (row->vendor == vendor && row->family == family && row->first <= model &&
		    model <= row->last)
			return row->core;
	}
	return NULL;
}

/* The microarchitecture; for a hybrid whose core type is not known, "A or B". */
static inline const char *tv_x86_core(const struct tv_x86_id *id)
{
	const struct tv_x86_model *row = tv_x86_find_model(id);
	const char *core = tv_x86_hybrid_core(id);

	if (core)
		return core;
	return row && *row->core ? row->core : tv_x86_range_core(id);
}

/* "performance" or "efficiency" for a core of a hybrid CPU. */
static inline const char *tv_x86_role(const struct tv_x86_id *id)
{
	const bool amd = tv_x86_vendor(id) == TV_X86_AMD;
	const u32 type = id->core_type >> (amd ? 28 : 24);

	if (id->hybrid && type == (amd ? 0 : TV_INTEL_TYPE_CORE))
		return "performance";
	if (id->hybrid && type == (amd ? 1 : TV_INTEL_TYPE_ATOM))
		return "efficiency";
	return NULL;
}

/* NULL also for a guest whose hypervisor is not known; id->guest tells which. */
static inline const char *tv_x86_hypervisor(const struct tv_x86_id *id)
{
#define TV_X86_HYPERVISOR(signature, name)          \
	if (!strcasecmp(id->hypervisor, signature)) \
		return name;
#include <tracevet/tables/x86-hypervisors.def>
#undef TV_X86_HYPERVISOR
	return NULL;
}

#endif
