/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Arm cores, by their Main ID Register. Look-ups return NULL for what the tables do not know. */
#ifndef TRACEVET_ARM_H
#define TRACEVET_ARM_H

#include <tracevet/types.h>

struct tv_arm_id {
	u32 midr;
	bool has_dfr0; /* only the kernel sees the trace fields of ID_AA64DFR0_EL1 */
	u64 dfr0;
};

#define TV_ARM_ANY_VARIANT 0xff

struct tv_arm_part {
	u8 implementer;
	u8 variant;
	u16 part;
	char name[24];
};

/* The architecture field of every core since ARMv7. */
#define TV_MIDR_ARCH_BY_ID_REGS 0xf

static inline u32 tv_midr(u32 implementer, u32 variant, u32 arch, u32 part, u32 revision)
{
	return implementer << 24 | variant << 20 | arch << 16 | part << 4 | revision;
}

static inline u32 tv_midr_implementer(u32 midr)
{
	return midr >> 24;
}

static inline u32 tv_midr_variant(u32 midr)
{
	return midr >> 20 & 0xf;
}

static inline u32 tv_midr_part(u32 midr)
{
	return midr >> 4 & 0xfff;
}

static inline u32 tv_midr_revision(u32 midr)
{
	return midr & 0xf;
}

/* The whole table, ended by an empty name. */
TV_ONE_COPY(const struct tv_arm_part *tv_arm_parts(void))
{
	enum {
		ANY = TV_ARM_ANY_VARIANT
	};
	static const struct tv_arm_part parts[] = {
#define TV_ARM_PART(implementer, part, variant, name) { implementer, variant, part, name },
#include <tracevet/tables/arm-parts.def>
#undef TV_ARM_PART
		{}
	};

	return parts;
}

static inline const char *tv_arm_name(u32 midr)
{
	const struct tv_arm_part *row;

	for (row = tv_arm_parts(); *row->name; row++) {
		if (row->implementer == tv_midr_implementer(midr) &&
		    row->part == tv_midr_part(midr) &&
		    (row->variant == TV_ARM_ANY_VARIANT || row->variant == tv_midr_variant(midr)))
			return row->name;
	}
	return NULL;
}

static inline const char *tv_arm_vendor(u32 midr)
{
	if (!tv_midr_implementer(midr) && !tv_arm_name(midr))
		return NULL;

	switch (tv_midr_implementer(midr)) {
#define TV_ARM_IMPLEMENTER(implementer, name) \
	case implementer:                     \
		return name;
#include <tracevet/tables/arm-implementers.def>
#undef TV_ARM_IMPLEMENTER
	default:
		return NULL;
	}
}

/* The versions of the tracing features in ID_AA64DFR0_EL1, each 0 where the core lacks it. */
static inline u32 tv_arm_trace_unit(u64 dfr0)
{
	return dfr0 >> 4 & 0xf;
}

static inline u32 tv_arm_spe(u64 dfr0)
{
	return dfr0 >> 32 & 0xf;
}

static inline u32 tv_arm_trbe(u64 dfr0)
{
	return dfr0 >> 44 & 0xf;
}

#endif
