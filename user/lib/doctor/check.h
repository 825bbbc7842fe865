/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* How a check is written, and the checks. Private to this folder. */
#ifndef TV_DOCTOR_CHECK_H
#define TV_DOCTOR_CHECK_H

#include "lib/doctor/diagnosis.h"

#define TV_LOAD_CORESIGHT                                                                 \
	"sudo modprobe -a coresight-etm4x coresight-trbe coresight-tmc coresight-funnel " \
	"coresight-replicator coresight-etb10 coresight-catu"

/* Adds a check, which passes until tv_check_fail() or tv_check_warn(). */
struct tv_check *tv_check_add(struct tv_diagnosis *d, const char *name);

/* Adds to what the check found. */
void tv_check_say(struct tv_check *check, const char *fmt, ...) __printf(2, 3);

/* Fails it for @cause, with the command that fixes that. A warning does not stop tracing. */
void tv_check_fail(struct tv_check *check, const char *cause, const char *advice, const char *cost,
		   const char *command_fmt, ...) __printf(5, 6);
#define tv_check_warn(check, ...) (tv_check_fail(check, __VA_ARGS__), (check)->blocking = false)

/* Adds to the advice of a check that has failed. */
void tv_check_advise(struct tv_check *check, const char *fmt, ...) __printf(2, 3);

/* Says the name of an errno. */
void tv_check_say_errno(struct tv_check *check, s64 error);

/* Enough of an identity for the x86 tables. */
struct tv_x86_id tv_host_x86_id(const struct tv_host_core *core);

void tv_check_hardware(struct tv_diagnosis *d);
void tv_check_permission(struct tv_diagnosis *d);
void tv_check_traces(struct tv_diagnosis *d);
void tv_check_aux_buffer(struct tv_diagnosis *d);
void tv_check_truncation(struct tv_diagnosis *d);
void tv_check_pt_quirks(struct tv_diagnosis *d);
void tv_check_registers(struct tv_diagnosis *d);
void tv_check_module(struct tv_diagnosis *d);

/* The failures that more than one check can find. */
void tv_fail_locked_memory(struct tv_check *check, const struct tv_diagnosis *d);
void tv_fail_no_memory(struct tv_check *check);
void tv_fail_vmx(struct tv_check *check);
void tv_fail_hidden(struct tv_check *check);

/* Whether the core stops tracing in VMX operation. */
bool tv_is_broadwell(const struct tv_host_core *core);

#endif
