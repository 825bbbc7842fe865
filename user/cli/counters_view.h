/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Counters as `tracevet`, `errors` and `run` all show them. */
#ifndef TV_CLI_COUNTERS_VIEW_H
#define TV_CLI_COUNTERS_VIEW_H

#include "lib/base/json.h"
#include "lib/counters/remedy.h"

/* A table of what is not zero, advice on each kind of loss, and the sources that fall short. */
void counters_print(FILE *out, const struct tv_counters *set, enum tv_shown_opens opens);

/* The same one by one. The counters in @advised have had their advice already. */
void counters_print_table(FILE *out, const struct tv_counters *set, enum tv_shown_opens opens);
void counters_print_advice(FILE *out, const struct tv_counters *set, enum tv_shown_opens opens,
			   tv_counter_mask advised);
void counters_print_blind_spots(FILE *out, const struct tv_counters *set);

/* Adds "sources" and "counters" to the open object. */
void counters_json(struct tv_json *json, const struct tv_counters *set);

/* Who counted, and over what time: a line above the table, or fields of the open object. */
void counters_print_heading(FILE *out, const struct tv_counters *set);
void counters_json_heading(struct tv_json *json, const struct tv_counters *set);

#endif
