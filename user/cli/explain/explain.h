/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What `tracevet explain` shares with the files that each look up one kind of value. */
#ifndef TV_CLI_EXPLAIN_H
#define TV_CLI_EXPLAIN_H

#include <tracevet/counters.h>

#include "cli/cli.h"
#include "cli/table.h"
#include "lib/base/json.h"
#include "lib/regs/regs.h"

struct query {
	const char *domain;
	const struct explainer *explainer;
	enum tv_domain codes; /* for explain_codes */
	const struct tv_regs *regs; /* for explain_regs; NULL lists them all */
	bool json, legacy;
	const char *value; /* what is being asked about; NULL while listing */
	struct table table; /* the listing for people */
	u64 nr_answers;
	enum exit_status status;
};

struct explainer {
	/* Answers for query->value. Returns false if that is no id, and so may be a name. */
	bool (*look_up)(struct query *query);
	/* Answers for each row that query_wants(). */
	void (*list)(struct query *query);
	const char *unknown; /* the text for a value that is neither */
};

extern const struct explainer explain_codes, explain_midr, explain_x86, explain_pvr, explain_apple,
	explain_regs, explain_packet;

struct answer {
	const char *id; /* the value in its usual form, if it has one */
	const char *name; /* NULL makes it a finding */
	const char *text;
	const char *advice, *blame;
	/* Adds to the JSON object what only this domain has. */
	void (*fields)(struct tv_json *json, const void *about);
	const void *about;
};

void query_answer(struct query *query, const struct answer *answer);

/* For a value that is malformed or ambiguous, as against unknown. */
void query_refuse(struct query *query, const char *why);

/* Whether a row of this @name is to be shown: all are, unless a name was asked for. */
bool query_wants(const struct query *query, const char *name);

/* Parses hexadecimal digits, with or without 0x. */
bool parse_hex(const char *text, u64 *value);

#endif
