// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>

#include "lib/api/api.h"
#include "lib/scan/push.h"

struct tracevet_push {
	struct tv_scanner *scanner;
	struct tv_scan scan;
	struct tv_error err;
	enum tracevet_status failure; /* the first; then nothing more is taken */
};

struct tracevet_push *tracevet_push_begin(const char *format,
					  const struct tracevet_scan_options *options,
					  struct tracevet_error *error)
{
	const struct tv_aux_format *known;
	struct tv_scan_options taken;
	struct tracevet_push *push;

	if (tv_api_lacks(error, format) || tv_api_take_scan_options(&taken, options, error))
		return NULL;
	known = tv_aux_format_by_key(format);
	if (!known) {
		tv_api_say(error, TRACEVET_E_USAGE, "there is no decoder for the format '%s'",
			   format);
		return NULL;
	}
	push = malloc(sizeof(*push));
	if (push)
		push->scanner = tv_push_begin(&push->scan, known, &taken, &push->err);
	if (!push || !push->scanner) {
		free(push);
		tv_api_no_memory(error);
		return NULL;
	}
	push->failure = tv_api_ok(error);
	return push;
}

static enum tracevet_status status_of(struct tracevet_push *push, struct tracevet_error *error)
{
	return push->failure ? tv_api_fail(error, push->failure, &push->err) : tv_api_ok(error);
}

enum tracevet_status tracevet_push_bytes(struct tracevet_push *push, uint32_t buffer,
					 const void *bytes, size_t size, uint64_t aux_flags,
					 struct tracevet_error *error)
{
	if (tv_api_lacks(error, push))
		return TRACEVET_E_USAGE;
	if (!push->failure && size && !bytes) {
		tv_error_set(&push->err, "%s: bytes is NULL", __func__);
		push->failure = TRACEVET_E_USAGE;
	}
	if (!push->failure && tv_push_bytes(push->scanner, buffer, bytes, size, aux_flags))
		push->failure = TRACEVET_E_INPUT;
	return status_of(push, error);
}

enum tracevet_status tracevet_push_gap(struct tracevet_push *push, uint32_t buffer,
				       struct tracevet_error *error)
{
	if (tv_api_lacks(error, push))
		return TRACEVET_E_USAGE;
	if (!push->failure && tv_push_gap(push->scanner, buffer))
		push->failure = TRACEVET_E_INPUT;
	return status_of(push, error);
}

uint64_t tracevet_push_findings(struct tracevet_push *push)
{
	return tv_push_findings(push->scanner);
}

struct tracevet_scan *tracevet_push_end(struct tracevet_push *push, struct tracevet_error *error)
{
	struct tracevet_scan *scan = NULL;

	if (tv_api_lacks(error, push))
		return NULL;
	if (tv_push_end(push->scanner, push->failure ? -1 : 0))
		tv_api_fail(error, push->failure ?: TRACEVET_E_INPUT, &push->err);
	else
		scan = tv_api_wrap_scan(&push->scan, error);
	free(push);
	return scan;
}

void tracevet_push_free(struct tracevet_push *push)
{
	if (push)
		tv_push_end(push->scanner, -1);
	free(push);
}
