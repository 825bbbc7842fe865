// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Takes in the structures that callers fill. */
#include <sys/param.h>

#include "lib/api/api.h"
#include "lib/base/zeros.h"

#define MAX_STRUCTURE 4096
#define DEFAULT_FINDINGS 1000

/*
 * A size of 0 stands for the structure of the first release, so that a caller who zeroes one and sets
 * a field is obeyed. A structure that grows has to give that first size here from then on.
 */
enum tracevet_status tv_api_take(void *to, size_t size, const void *from,
				 struct tracevet_error *error)
{
	size_t given;

	memset(to, 0, size);
	if (!from)
		return TRACEVET_OK;
	given = *(const size_t *)from ?: size;
	if (given < sizeof(size_t) || given > MAX_STRUCTURE || given % sizeof(size_t))
		return tv_api_say(error, TRACEVET_E_USAGE,
				  "a structure gives its size as %zu: was it initialised?", given);
	if (given > size && tv_leading_zeros((const u8 *)from + size, given - size) < given - size)
		return tv_api_say(error, TRACEVET_E_USAGE,
				  "a structure sets a field that libtracevet %s does not have",
				  tracevet_version());
	memcpy(to, from, MIN(given, size));
	return TRACEVET_OK;
}

enum tracevet_status tv_api_take_terms(struct tv_judgement *judgement,
				       const struct tracevet_terms *terms,
				       struct tracevet_error *error)
{
	struct tracevet_terms taken;
	struct tv_error err;

	*judgement = (struct tv_judgement){};
	if (tv_api_take(&taken, sizeof(taken), terms, error))
		return TRACEVET_E_USAGE;
	if (!(taken.max_loss >= 0 && taken.max_loss <= 1))
		return tv_api_say(error, TRACEVET_E_USAGE,
				  "max_loss is a share from 0 to 1, not %g", taken.max_loss);
	if (taken.ignore && *taken.ignore &&
	    tv_tolerate_names(&judgement->tolerance, taken.ignore, &err))
		return tv_api_say(error, TRACEVET_E_USAGE, "ignore takes %s", err.text);
	judgement->tolerance.max_loss = taken.max_loss;
	judgement->allow_unwatched = taken.allow_unwatched;
	return TRACEVET_OK;
}

enum tracevet_status tv_api_take_scan_options(struct tv_scan_options *to,
					      const struct tracevet_scan_options *options,
					      struct tracevet_error *error)
{
	struct tracevet_scan_options taken;

	if (tv_api_take(&taken, sizeof(taken), options, error))
		return TRACEVET_E_USAGE;
	if (taken.threads > TV_MAX_THREADS || taken.max_findings > TV_MAX_FINDINGS)
		return tv_api_say(error, TRACEVET_E_USAGE,
				  "a scan takes at most %d threads and locates at most %d findings",
				  TV_MAX_THREADS, TV_MAX_FINDINGS);
	*to = tv_scan_defaults();
	to->nr_threads = taken.threads ?: to->nr_threads;
	to->max_findings = taken.max_findings ?: DEFAULT_FINDINGS;
	return TRACEVET_OK;
}
