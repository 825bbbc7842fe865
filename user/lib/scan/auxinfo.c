// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* AUXTRACE_INFO has a type, and then u64 fields that depend on it. */
#include "lib/scan/scanner.h"

#define TYPE_INTEL_PT 1
#define FIELD(nr) (16 + 8 * (nr))

enum {
	PT_PMU_TYPE,
	PT_TIME_SHIFT,
	PT_TIME_MULT,
	PT_TIME_ZERO,
	PT_HAS_TIME_ZERO,
};

/* Parts of an Intel PT event's config. Without the first, the second is on whatever it says. */
#define PT_PASS_THROUGH (1 << 0)
#define PT_BRANCH (1 << 13)
#define PT_PSB_PERIOD(config) ((config) >> 24 & 15)

static const struct {
	char name[16], pmu[12];
	u8 snapshot_field; /* 0 if only the AUX records tell */
} formats[] = {
	{ "unknown", "", 0 },
	{ "Intel PT", "intel_pt", 8 },
	{ "Intel BTS", "intel_bts", 5 },
	{ "CoreSight", "cs_etm", 2 },
	{ "Arm SPE", "arm_spe", 0 },
	{ "s390 CPUMSF", "", 0 },
	{ "HiSilicon PTT", "", 0 },
	{ "POWER VPA DTL", "", 0 },
};

void tv_scanner_describe_trace(struct tv_scanner *scanner, const struct tv_bytes *info)
{
	const u32 type = tv_get32(info, 8) < ARRAY_SIZE(formats) ? tv_get32(info, 8) : 0;
	struct tv_scan *scan = scanner->scan;

	if (scan->aux_format && scan->nr_streams)
		return;
	scan->aux_format = formats[type].name;
	scanner->aux_pmu = formats[type].pmu;
	scan->snapshot =
		formats[type].snapshot_field && tv_get64(info, FIELD(formats[type].snapshot_field));
	scan->has_pt = type == TYPE_INTEL_PT;
	if (!scan->has_pt)
		return;
	scanner->pt_config =
		tv_perf_config_of(&scan->info.events, tv_get64(info, FIELD(PT_PMU_TYPE)));
	if (tv_get64(info, FIELD(PT_HAS_TIME_ZERO)))
		scanner->clock = (struct tv_tsc_clock){
			.shift = tv_get64(info, FIELD(PT_TIME_SHIFT)) % 64,
			.mult = tv_get64(info, FIELD(PT_TIME_MULT)),
			.zero = tv_get64(info, FIELD(PT_TIME_ZERO)),
		};
}

u64 tv_scanner_psb_period(const struct tv_scanner *scanner)
{
	return 2048ULL << PT_PSB_PERIOD(scanner->pt_config);
}

bool tv_scanner_asked_for_branches(const struct tv_scanner *scanner)
{
	return scanner->pt_config & PT_PASS_THROUGH && scanner->pt_config & PT_BRANCH;
}
