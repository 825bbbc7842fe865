/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* PowerPC cores, by their Processor Version Register. Look-ups return NULL for an unknown one. */
#ifndef TRACEVET_PPC_H
#define TRACEVET_PPC_H

#include <tracevet/types.h>

struct tv_ppc_id {
	u32 pvr; /* the physical one */
	u32 architected_pvr; /* the level that a guest runs at, or 0 */
};

struct tv_pvr {
	u32 value, mask;
	char vendor[12];
	char name[24];
};

/* The whole table, ended by an empty name. */
TV_ONE_COPY(const struct tv_pvr *tv_pvrs(void))
{
	static const struct tv_pvr pvrs[] = {
#define TV_PVR(...) { __VA_ARGS__ },
#include <tracevet/tables/ppc-pvrs.def>
#undef TV_PVR
		{}
	};

	return pvrs;
}

static inline const struct tv_pvr *tv_pvr_find(u32 pvr)
{
	const struct tv_pvr *row;

	for (row = tv_pvrs(); *row->name; row++) {
		if ((pvr & row->mask) == row->value)
			return row;
	}
	return NULL;
}

static inline const char *tv_ppc_name(u32 pvr)
{
	const struct tv_pvr *row = tv_pvr_find(pvr);

	return row ? row->name : NULL;
}

static inline const char *tv_ppc_vendor(u32 pvr)
{
	const struct tv_pvr *row = tv_pvr_find(pvr);

	return row ? row->vendor : NULL;
}

static inline bool tv_pvr_is_architected(u32 pvr)
{
	return pvr >> 24 == 0x0f;
}

#endif
