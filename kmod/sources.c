// SPDX-License-Identifier: GPL-2.0-only OR MIT
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/printk.h>

#include "sources.h"

static struct {
	struct tv_source_state state;
	void (*poll)(struct tv_source_state *state);
	atomic64_t missed;
} sources[TV_NR_SOURCES];

void tv_source_declare(enum tv_source_id id, const char *method, const char *hook,
		       void (*poll)(struct tv_source_state *state))
{
	sources[id].state.method = method;
	sources[id].state.hook = hook;
	sources[id].poll = poll;
}

void tv_source_fail(enum tv_source_id id, const char *fmt, ...)
{
	char *reason = sources[id].state.reason;
	va_list args;

	va_start(args, fmt);
	vsnprintf(reason, TV_REASON_SIZE, fmt, args);
	va_end(args);
	pr_notice("source %s is unavailable: %s\n", tv_source_name(id), reason);
}

void tv_source_miss(enum tv_source_id id)
{
	atomic64_inc(&sources[id].missed);
}

void tv_source_read(enum tv_source_id id, struct tv_source_state *state)
{
	*state = sources[id].state;
	state->missed = atomic64_read(&sources[id].missed);
	if (sources[id].poll && !state->reason[0])
		sources[id].poll(state);
}
