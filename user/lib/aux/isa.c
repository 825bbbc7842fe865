// SPDX-License-Identifier: GPL-2.0-only OR MIT
#ifdef __x86_64__
#include <sys/platform/x86.h>
#endif

#include "lib/aux/isa.h"

const char *tv_isa_name(enum tv_isa isa)
{
	static const char names[TV_NR_ISAS][12] = { "scalar", "portable", "avx2", "avx512" };

	return names[isa];
}

bool tv_isa_runs_here(enum tv_isa isa)
{
#ifdef __x86_64__
	if (isa == TV_ISA_AVX512)
		return CPU_FEATURE_ACTIVE(AVX512BW);
	if (isa == TV_ISA_AVX2)
		return CPU_FEATURE_ACTIVE(AVX2);
	if (isa == TV_ISA_PORTABLE)
		return CPU_FEATURE_ACTIVE(SSSE3);
#endif
	return isa <= TV_ISA_PORTABLE;
}

enum tv_isa tv_best_isa(void)
{
	enum tv_isa isa = TV_NR_ISAS - 1;

	while (!tv_isa_runs_here(isa))
		isa--;
	return isa;
}
