// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Matches what was asked, and prints what was found. */
#include <ctype.h>

#include <tracevet/number.h>

#include "cli/explain/explain.h"
#include "lib/base/escape.h"

#define INDENT "  "

static void print_json(const struct query *query, const struct answer *answer)
{
	struct tv_json json = { .out = stdout };

	tv_json_object(&json, NULL);
	tv_json_string(&json, "domain", query->domain);
	tv_json_string(&json, "value", query->value);
	tv_json_string(&json, "id", answer->id);
	tv_json_string(&json, "name", answer->name);
	tv_json_string(&json, "text", answer->text);
	if (answer->advice)
		tv_json_string(&json, "advice", answer->advice);
	if (answer->blame)
		tv_json_string(&json, "likely_cause", answer->blame);
	if (answer->fields)
		answer->fields(&json, answer->about);
	tv_json_object_end(&json);
}

static void print_heading(const struct query *query, const struct answer *answer)
{
	char text[256];

	if (!answer->name) {
		printf("%s: %sunknown%s\n", tv_escape(text, sizeof(text), query->value),
		       cli_colour(stdout, COLOUR_BAD), cli_colour(stdout, COLOUR_NONE));
		return;
	}
	printf("%s%s%s (%s%s%s)\n", cli_colour(stdout, COLOUR_BOLD), answer->name,
	       cli_colour(stdout, COLOUR_NONE), query->domain, answer->id ? " " : "",
	       answer->id ? tv_escape(text, sizeof(text), answer->id) : "");
}

static void print_paragraph(const char *label, const char *text)
{
	fputs(label, stdout);
	cli_wrap(stdout, strlen(label), text);
}

void query_answer(struct query *query, const struct answer *answer)
{
	query->nr_answers++;
	if (!answer->name && query->value && query->status == EXIT_FINE)
		query->status = EXIT_FINDING;

	if (query->json) {
		print_json(query, answer);
	} else if (!query->value) {
		table_text(&query->table, answer->id ? answer->id : "");
		table_text(&query->table, answer->name ? answer->name : "");
		table_text(&query->table, answer->blame ? answer->blame : "");
		table_text(&query->table, answer->text);
	} else {
		print_heading(query, answer);
		print_paragraph(INDENT, answer->text);
		if (answer->blame)
			printf(INDENT "Likely cause: the %s.\n", answer->blame);
		if (answer->advice)
			print_paragraph(INDENT "Next: ", answer->advice);
	}
}

void query_refuse(struct query *query, const char *why)
{
	cli_warn("'%.80s' %s", query->value, why);
	query->nr_answers++;
	query->status = EXIT_CANNOT_TELL;
}

static const char *skip_separators(const char *text)
{
	while (*text == ' ' || *text == '-' || *text == '_')
		text++;
	return text;
}

/* "neoverse-v2" is Neoverse V2, and "iphone 8" is each "iPhone 8 (...)". */
bool query_wants(const struct query *query, const char *name)
{
	const char *asked = query->value;

	if (!asked)
		return true;
	for (;; asked++, name++) {
		asked = skip_separators(asked);
		name = skip_separators(name);
		if (!*asked)
			return asked > skip_separators(query->value) && (!*name || *name == '(');
		if (tolower((u8)*asked) != tolower((u8)*name))
			return false;
	}
}

bool parse_hex(const char *text, u64 *value)
{
	char prefixed[sizeof("0x") + 16] = "0x";

	if (!strncasecmp(text, "0x", 2))
		return tv_parse_u64(text, value);
	return memccpy(prefixed + 2, text, 0, sizeof(prefixed) - 2) &&
	       tv_parse_u64(prefixed, value);
}
