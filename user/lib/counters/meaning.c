// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "lib/counters/advice.h"
#include "lib/counters/meaning.h"

struct tv_meaning tv_meaning_of(enum tv_domain domain, u32 code, const char *pmu)
{
	enum tv_effect effect = tv_is_finding(domain, code) ? TV_LOSES : TV_HARMLESS;

	if (domain == TV_DOMAIN_PERF) {
#define TV_AUX_FLAG(prefix, counter, ...)                               \
	if (code == (counter) && !strncmp(pmu, prefix, strlen(prefix))) \
		return (struct tv_meaning){ __VA_ARGS__ };
#include <tracevet/tables/aux-flags.def>
#undef TV_AUX_FLAG
		if (code == TV_PERF_AUX_TRUNCATED)
			effect = TV_STOPS;
	}
	return (struct tv_meaning){ effect, tv_code_meaning(domain, code),
				    tv_code_advice(domain, code) };
}
