// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>

#include "cli/cli.h"
#include "cli/terms.h"

void set_terms(struct tv_judgement *judgement, int option)
{
	struct tv_error err;

	if (option == OPTION_MAX_LOSS && tv_tolerate_share(&judgement->tolerance, optarg, &err))
		exit(cli_usage_error("--max-loss takes %s", err.text));
	if (option == OPTION_IGNORE && tv_tolerate_names(&judgement->tolerance, optarg, &err))
		exit(cli_usage_error("--ignore takes %s", err.text));
	judgement->allow_unwatched |= option == OPTION_ALLOW_UNWATCHED;
}

void judgement_json(struct tv_json *json, const struct tv_judgement *judgement)
{
	const enum tv_outcome outcome = tv_judgement_outcome(judgement);

	tv_json_bool(json, "finding", outcome == TV_FINDING || judgement->has_tolerated);
	tv_json_bool(json, "passed", outcome == TV_PASS);
	tv_json_string(json, "reason", tv_judgement_reason(judgement));
}
