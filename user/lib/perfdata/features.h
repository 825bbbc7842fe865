/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The features of a header: what the recorder says of the machine, of itself and of its work. */
#ifndef TV_PERFDATA_FEATURES_H
#define TV_PERFDATA_FEATURES_H

#include "lib/perfdata/perfdata.h"

/* The others only describe the machine or the programs, and have no bearing on a verdict. */
enum {
	TV_FEATURE_HOSTNAME = 3,
	TV_FEATURE_OSRELEASE = 4,
	TV_FEATURE_VERSION = 5,
	TV_FEATURE_ARCH = 6,
	TV_FEATURE_CPUDESC = 8,
	TV_FEATURE_CPUID = 9,
	TV_FEATURE_CMDLINE = 11,
	TV_FEATURE_SAMPLE_TIME = 21,
	TV_FEATURE_DIR_FORMAT = 24,
	TV_FEATURE_SIMPLEPERF_META_INFO = 129,
	TV_FEATURE_SIMPLEPERF_BRANCH_LIST = 133,
	TV_NR_FEATURES = 256,
};

/* How many of a feature's first bytes are of use. */
size_t tv_perf_feature_limit(unsigned int feature);

void tv_perf_take_feature(struct tv_perf_info *info, u64 feature, const struct tv_bytes *bytes);

#endif
