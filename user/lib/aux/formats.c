// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "lib/aux/formats.h"
#include "lib/aux/pt/decoder.h"

#define TYPE_INTEL_PT 1
#define CORESIGHT_UNFRAMED 0x100

static const struct tv_aux_format formats[] = {
	{ .name = "unknown" },
	[TYPE_INTEL_PT] = { &tv_pt_decoder, "Intel PT", "intel_pt", .snapshot_field = 8,
			    .snapshots_overlap = true, .partial_stands_alone = true },
	{ .name = "Intel BTS", .pmu = "intel_bts", .snapshot_field = 5 },
	{ .name = "CoreSight",
	  .pmu = "cs_etm",
	  .snapshot_field = 2,
	  .variant_flag = CORESIGHT_UNFRAMED,
	  .variant_pmu = "trbe" },
	{ .name = "Arm SPE", .pmu = "arm_spe" },
	{ .name = "s390 CPUMSF" },
	{ .name = "HiSilicon PTT" },
	{ .name = "POWER VPA DTL" },
};

const struct tv_aux_format *tv_aux_format_of(u32 type)
{
	return &formats[type < ARRAY_SIZE(formats) ? type : 0];
}

const struct tv_aux_format *tv_aux_format_by_key(const char *key)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (formats[i].decoder && !strcasecmp(formats[i].decoder->key, key))
			return &formats[i];
	}
	return NULL;
}

const struct tv_aux_format *tv_aux_raw_format(void)
{
	return &formats[TYPE_INTEL_PT];
}
