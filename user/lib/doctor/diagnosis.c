// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdarg.h>

#include <tracevet/codes.h>
#include <tracevet/cpuid.h>

#include "lib/base/append.h"
#include "lib/doctor/check.h"
#include "lib/doctor/lock_limits.h"

const char *tv_tracer_title(enum tv_tracer tracer)
{
	static const char titles[TV_NR_TRACERS][28] = {
		[TV_TRACER_PT] = "Intel PT",
		[TV_TRACER_SPE] = "Arm SPE",
		[TV_TRACER_CORESIGHT] = "CoreSight",
		[TV_TRACER_BHRB] = "the branch history buffer",
	};

	return titles[tracer];
}

struct tv_check *tv_check_add(struct tv_diagnosis *d, const char *name)
{
	struct tv_check *check = &d->checks[d->nr_checks++];

	check->name = name;
	return check;
}

void tv_check_say(struct tv_check *check, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	tv_vappend(check->text, sizeof(check->text), fmt, args);
	va_end(args);
}

void tv_check_advise(struct tv_check *check, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	tv_vappend(check->advice, sizeof(check->advice), fmt, args);
	va_end(args);
}

void tv_check_fail(struct tv_check *check, const char *cause, const char *advice, const char *cost,
		   const char *command_fmt, ...)
{
	va_list args;

	check->cause = cause;
	check->blocking = true;
	tv_check_advise(check, "%s", advice);
	check->cost = cost;
	va_start(args, command_fmt);
	vsnprintf(check->command, sizeof(check->command), command_fmt, args);
	va_end(args);
}

void tv_check_say_errno(struct tv_check *check, s64 error)
{
	const char *name = tv_code_name(TV_DOMAIN_OPEN, error);

	if (name)
		tv_check_say(check, "%s", name);
	else
		tv_check_say(check, "errno %lld", error);
}

struct tv_x86_id tv_host_x86_id(const struct tv_host_core *core)
{
	struct tv_x86_id id = { .signature = core->id, .pt = core->pt };

	tv_x86_set_vendor(&id, core->vendor, sizeof(core->vendor));
	for (int reg = 0; reg < TV_PT_NR_REGS; reg++)
		id.pt_regs[reg] = core->pt_regs[reg];
	return id;
}

void tv_diagnose(struct tv_diagnosis *d, const struct tv_host *host, u64 aux_needed)
{
	memset(d, 0, sizeof(*d));
	d->host = host;
	d->aux_needed = aux_needed;

	tv_size_buffers(d);
	tv_check_hardware(d);
	tv_check_permission(d);
	tv_check_traces(d);
	/* One tracer on one core type is enough. */
	for (unsigned int i = 0; d->can_trace && i < d->nr_checks; i++)
		d->checks[i].blocking = false;

	tv_check_aux_buffer(d);
	tv_check_truncation(d);
	tv_check_pt_quirks(d);
	tv_check_registers(d);
	tv_check_module(d);
}
