/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Numbers and names of every domain's codes. Each table's rows begin
 * TV_CODE(number, "name", "meaning", "what to try"); the module keeps the first two columns only.
 */
#ifndef TRACEVET_CODES_H
#define TRACEVET_CODES_H

#include <tracevet/counters.h>

struct tv_code {
	u32 number;
	const char *name;
};

/* Returns a domain's codes, in rising order and ended by a NULL name. */
TV_ONE_COPY(const struct tv_code *tv_codes(enum tv_domain domain))
{
	static const struct tv_code none[1];

	/* clang-format off */
#define TV_DOMAIN(id, ...) if (domain == TV_DOMAIN_##id) { static const struct tv_code codes[] = {
#define TV_CODE(number, name, ...) { number, name },
#define TV_DOMAIN_END {} }; return codes; }
	/* clang-format on */
#include <tracevet/tables/domains.def>
	return none;
}

static inline const char *tv_code_name(enum tv_domain domain, u64 number)
{
	const struct tv_code *code;

	for (code = tv_codes(domain); code->name; code++) {
		if (code->number == number)
			return code->name;
	}
	return NULL;
}

/* The code under which @number is counted. */
static inline u32 tv_counted_code(enum tv_domain domain, u64 number)
{
	return tv_code_name(domain, number) ? (u32)number : TV_CODE_OTHER;
}

/* The name of a result of tv_counted_code(). */
static inline const char *tv_counter_name(enum tv_domain domain, u32 code)
{
	const char *name = tv_code_name(domain, code);

	return name ? name : TV_OTHER;
}

/* Names match in any letter case. */
static inline const struct tv_code *tv_code_by_name(enum tv_domain domain, const char *name)
{
	const struct tv_code *code;

	for (code = tv_codes(domain); code->name; code++) {
		if (!strcasecmp(code->name, name))
			return code;
	}
	return NULL;
}

/* Returns TV_NR_DOMAINS for an unknown name. */
static inline enum tv_domain tv_domain_by_name(const char *name)
{
	enum tv_domain domain = TV_DOMAIN_PERF;

	while (domain < TV_NR_DOMAINS && strcasecmp(tv_domain_name(domain), name) != 0)
		domain++;
	return domain;
}

/*
 * The label for a struct pmu's name. The clock events have PMUs of their own, nameless in Linux
 * 6.1, which sysfs and perf both show as part of "software".
 */
static inline const char *tv_pmu_label(const char *name)
{
	if (!name || !*name || !strcmp(name, "cpu_clock") || !strcmp(name, "task_clock"))
		return "software";
	return name;
}

#endif
