/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One write to /dev/tracevet: "DOMAIN CODE [COUNT [PROGRAM]]", with or without a newline. */
#ifndef TRACEVET_REPORT_H
#define TRACEVET_REPORT_H

#include <tracevet/codes.h>
#include <tracevet/record.h>

#define TV_REPORT_MAX 192 /* bytes in a line */

struct tv_report {
	enum tv_domain domain;
	u32 code; /* as from tv_counted_code() */
	u64 count;
	char program[TV_PROGRAM_SIZE]; /* empty for the writer itself */
};

static inline const char *tv_report_set_code(struct tv_report *report, const char *word)
{
	const struct tv_code *code = tv_code_by_name(report->domain, word);
	u64 number = TV_CODE_OTHER;

	if (tv_domain_has(report->domain, TV_IS_NEGATED) && *word == '-')
		word++;
	if (code)
		number = code->number;
	else if (strcasecmp(word, TV_OTHER) != 0 && !tv_parse_u64(word, &number))
		return "the code is neither a number nor a name in that domain";
	if (!number && tv_domain_has(report->domain, TV_ZERO_IS_SUCCESS))
		return "that code means success";
	report->code = tv_counted_code(report->domain, number);
	return NULL;
}

/* Fills in all but the program. A NULL @count is 1. Returns NULL, or what is wrong. */
static inline const char *tv_report_set(struct tv_report *report, const char *domain,
					const char *code, const char *count)
{
	*report = (struct tv_report){ .domain = tv_domain_by_name(domain), .count = 1 };
	if (report->domain == TV_NR_DOMAINS)
		return "the domain is not pt, ipt, itrace or cuda";
	if (!tv_domain_is_reported(report->domain))
		return "only the kernel counts that domain";
	if (count && !tv_parse_u64(count, &report->count))
		return "the count is not a whole number from 0 to 2^64 - 1";
	return tv_report_set_code(report, code);
}

/* Cuts @line into at most @max words, quoted or not. Returns how many, or 0 if it cannot. */
static inline unsigned int tv_report_split(char *line, const char **words, unsigned int max)
{
	unsigned int n = 0;

	for (line += strspn(line, " \t"); *line; line += strspn(line, " \t")) {
		if (n == max)
			return 0;
		words[n++] = line;
		line = *line == '"' ? tv_unquote(line) : line + strcspn(line, " \t");
		if (!line || !strchr(" \t", *line))
			return 0;
		if (*line)
			*line++ = '\0';
	}
	return n;
}

/* Takes apart the @len bytes at @line, which has room for one more. */
static inline bool tv_report_parse(struct tv_report *report, char *line, size_t len)
{
	const char *words[4] = { NULL, NULL, NULL, "" };

	len -= len && line[len - 1] == '\n';
	len -= len && line[len - 1] == '\r';
	line[len] = '\0';
	if (strcspn(line, "\r\n") != len || tv_report_split(line, words, ARRAY_SIZE(words)) < 2 ||
	    tv_report_set(report, words[0], words[1], words[2]) ||
	    strlen(words[3]) >= sizeof(report->program))
		return false;
	memcpy(report->program, words[3], strlen(words[3]) + 1);
	return true;
}

#endif
