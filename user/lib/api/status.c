// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <stdio.h>

#include "lib/api/api.h"

enum tracevet_status tv_api_ok(struct tracevet_error *error)
{
	if (error) {
		error->code = TRACEVET_OK;
		error->errnum = 0;
		error->message[0] = '\0';
	}
	return TRACEVET_OK;
}

enum tracevet_status tv_api_say(struct tracevet_error *error, enum tracevet_status code,
				const char *fmt, ...)
{
	va_list args;

	if (!error)
		return code;
	error->code = code;
	error->errnum = code == TRACEVET_E_MEMORY ? ENOMEM : 0;
	va_start(args, fmt);
	vsnprintf(error->message, sizeof(error->message), fmt, args);
	va_end(args);
	return code;
}

enum tracevet_status tv_api_no_memory(struct tracevet_error *error)
{
	return tv_api_say(error, TRACEVET_E_MEMORY, "out of memory");
}

enum tracevet_status tv_api_fail(struct tracevet_error *error, enum tracevet_status otherwise,
				 const struct tv_error *err)
{
	enum tracevet_status code = otherwise;

	if (err->number == ENOMEM)
		code = TRACEVET_E_MEMORY;
	else if (err->number && otherwise == TRACEVET_E_INPUT)
		code = err->number == ESTALE ? TRACEVET_E_CHANGED : TRACEVET_E_SYSTEM;
	tv_api_say(error, code, "%s", err->text);
	if (error && code == TRACEVET_E_SYSTEM)
		error->errnum = err->number;
	return code;
}

enum tracevet_status tv_api_outcome(const struct tv_judgement *judgement,
				    struct tracevet_error *why)
{
	const enum tv_outcome outcome = tv_judgement_outcome(judgement);

	if (outcome == TV_PASS)
		return tv_api_ok(why);
	return tv_api_say(why, outcome == TV_FINDING ? TRACEVET_E_FINDING : TRACEVET_E_UNWATCHED,
			  "%s", tv_judgement_reason(judgement));
}
