// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>

#include <tracevet/report.h>
#include <tracevet/version.h>

#include "lib/api/api.h"
#include "lib/counters/advice.h"
#include "lib/counters/lookup.h"
#include "lib/counters/module.h"

const char *tracevet_version(void)
{
	return TV_VERSION;
}

const char *tracevet_domain_name(size_t index)
{
	return index < TV_NR_DOMAINS ? tv_domain_name(index) : NULL;
}

/* TV_NR_DOMAINS, for one that is unknown, has no codes. */
static enum tv_domain domain_of(const char *name)
{
	return tv_domain_by_name(name ?: "");
}

static const struct tv_code *find(const char *domain, long code)
{
	return tv_find_code_number(domain_of(domain), code, false);
}

const char *tracevet_code_name(const char *domain, long code)
{
	const struct tv_code *found = find(domain, code);

	return found ? found->name : NULL;
}

const char *tracevet_code_meaning(const char *domain, long code)
{
	const struct tv_code *found = find(domain, code);

	return found ? tv_code_meaning(domain_of(domain), found->number) : NULL;
}

const char *tracevet_code_advice(const char *domain, long code)
{
	const struct tv_code *found = find(domain, code);

	return found ? tv_code_advice(domain_of(domain), found->number) : NULL;
}

long tracevet_code_find(const char *domain, const char *text)
{
	const struct tv_code *found = NULL;

	if (text && domain_of(domain) != TV_NR_DOMAINS)
		found = tv_find_code(domain_of(domain), text, false);
	return found ? (long)found->number : -1;
}

long tracevet_code_at(const char *domain, size_t index)
{
	const struct tv_code *code = tv_codes(domain_of(domain));

	for (; code->name && index; index--)
		code++;
	return code->name ? (long)code->number : -1;
}

enum tracevet_status tracevet_report(const char *domain, long code, uint64_t count,
				     const char *program, struct tracevet_error *error)
{
	struct tv_report report;
	struct tv_error err;
	const char *problem;
	char number[24];

	if (tv_api_lacks(error, domain))
		return TRACEVET_E_USAGE;
	snprintf(number, sizeof(number), "%ld", code);
	problem = tv_report_set(&report, domain, number, NULL);
	if (problem)
		return tv_api_say(error, TRACEVET_E_USAGE, "cannot report '%s %ld': %s", domain,
				  code, problem);
	if (tv_module_report(report.domain, report.code, count, program, &err))
		return tv_api_fail(error, TRACEVET_E_UNAVAILABLE, &err);
	return tv_api_ok(error);
}
