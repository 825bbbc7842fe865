/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The options that set the terms of a judgement, for `scan`, `run` and `errors`. */
#ifndef TV_CLI_TERMS_H
#define TV_CLI_TERMS_H

#include "lib/base/json.h"
#include "lib/judge/judgement.h"

enum {
	OPTION_MAX_LOSS = 0x100,
	OPTION_IGNORE,
	OPTION_ALLOW_UNWATCHED,
};

/* clang-format off */
#define TOLERANCE_OPTIONS                                         \
	{ "max-loss", required_argument, NULL, OPTION_MAX_LOSS }, \
	{ "ignore", required_argument, NULL, OPTION_IGNORE }
#define WATCHING_OPTIONS   \
	TOLERANCE_OPTIONS, \
	{ "allow-unwatched", no_argument, NULL, OPTION_ALLOW_UNWATCHED }
/* clang-format on */

#define WATCHING_HELP                                                                    \
	"  --max-loss P%      tolerate loss that is known to be at most P percent\n"     \
	"  --ignore NAME      tolerate one kind of loss, such as throttle; repeatable\n" \
	"  --allow-unwatched  pass even if something was not watched\n"

/* Takes one of those options and its optarg. It exits on a bad value. */
void set_terms(struct tv_judgement *judgement, int option);

/* Adds "finding", "passed" and "reason" to the open object. */
void judgement_json(struct tv_json *json, const struct tv_judgement *judgement);

#endif
