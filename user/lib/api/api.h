/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the files behind <libtracevet.h> share. They hold no policy: they only translate. */
#ifndef TV_API_API_H
#define TV_API_API_H

#include <libtracevet.h>

#include "lib/judge/judgement.h"
#include "lib/scan/scan.h"

/* These fill in @error, unless it is NULL, and return the status. */
enum tracevet_status tv_api_ok(struct tracevet_error *error);
enum tracevet_status tv_api_say(struct tracevet_error *error, enum tracevet_status code,
				const char *fmt, ...) __printf(3, 4);
enum tracevet_status tv_api_no_memory(struct tracevet_error *error);
/* @otherwise is the status where @err has no errno to tell a better one. */
enum tracevet_status tv_api_fail(struct tracevet_error *error, enum tracevet_status otherwise,
				 const struct tv_error *err);
enum tracevet_status tv_api_outcome(const struct tv_judgement *judgement,
				    struct tracevet_error *why);

/* Refuses a NULL @argument by its name. */
#define tv_api_lacks(error, argument) \
	(!(argument) &&               \
	 (tv_api_say(error, TRACEVET_E_USAGE, "%s: %s is NULL", __func__, #argument), true))

/* Copies a structure that starts with its size, from a caller of any release, or NULL. */
enum tracevet_status tv_api_take(void *to, size_t size, const void *from,
				 struct tracevet_error *error);
enum tracevet_status tv_api_take_terms(struct tv_judgement *judgement,
				       const struct tracevet_terms *terms,
				       struct tracevet_error *error);
enum tracevet_status tv_api_take_scan_options(struct tv_scan_options *to,
					      const struct tracevet_scan_options *options,
					      struct tracevet_error *error);

/* Both move the contents of their first argument into a handle, or free them and fail. */
struct tracevet_scan *tv_api_wrap_scan(struct tv_scan *scan, struct tracevet_error *error);
struct tracevet_counters *tv_api_wrap_counters(struct tv_counters *set, bool by_program,
					       struct tracevet_error *error);

static inline const char *tv_or_null(const char *text)
{
	return *text ? text : NULL;
}

#endif
