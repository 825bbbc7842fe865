// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What this user may do: open events, and sample registers. */
#include <errno.h>

#include "lib/doctor/check.h"
#include "lib/regs/regs.h"

static void fail_seccomp(struct tv_check *check, s64 error)
{
	tv_check_say(check, "A seccomp filter, as containers have, ");
	if (error == TV_KILLED) {
		tv_check_say(check, "kills a process that calls perf_event_open.");
	} else {
		tv_check_say(check, "refuses perf_event_open with ");
		tv_check_say_errno(check, error);
		tv_check_say(check, ".");
	}
	tv_check_fail(
		check, "seccomp",
		"Allow perf_event_open in the filter: in a systemd unit with "
		"SystemCallFilter=perf_event_open, and in Docker's default profile with "
		"CAP_PERFMON. perf then takes larger buffers, which CAP_IPC_LOCK allows:",
		"The container then reaches the kernel's perf code, and with these can watch the "
		"kernel and whole CPUs, and pin any amount of memory.",
		"docker run --cap-add PERFMON --cap-add IPC_LOCK IMAGE");
}

static void fail_paranoid(struct tv_check *check, const struct tv_host_access *access)
{
	tv_check_say(check,
		     "kernel.perf_event_paranoid is %lld, at which this kernel refuses every event "
		     "(EACCES) without CAP_SYS_ADMIN. %s",
		     access->paranoid,
		     access->cap_perfmon ? "This process has CAP_PERFMON, which is not enough." :
					   "CAP_PERFMON would not be enough.");
	if (access->user_namespace)
		tv_check_say(check, " Nor do capabilities inside this user namespace count.");
	tv_check_fail(check, "paranoid",
		      "Lower it, and keep the setting in /etc/sysctl.d; 2 lets users trace their "
		      "own programs:",
		      "Every local user then reaches the kernel's perf code, where privilege "
		      "escalations have been found.",
		      "sudo sysctl kernel.perf_event_paranoid=2");
}

static void fail_other_refusal(struct tv_check *check, const struct tv_host_access *access)
{
	tv_check_say(check, "perf_event_open fails with ");
	tv_check_say_errno(check, access->open_errno);
	if (access->open_errno == EACCES || access->open_errno == EPERM) {
		tv_check_say(check,
			     ", though neither perf_event_paranoid nor seccomp forbids it. That "
			     "leaves a security module; this process's label is '%s'.",
			     access->security_label);
		tv_check_fail(check, "security_module",
			      "Find the denial, and allow perf_event in that policy:",
			      "Programs with that label then reach the kernel's perf code.",
			      "sudo journalctl -b -g 'denied.*perf'");
	} else if (access->open_errno == ENOSYS) {
		tv_check_say(check, ": this kernel or sandbox has no perf events.");
		tv_check_fail(check, "no_perf_events",
			      "Run outside the sandbox, or boot a kernel for which this prints y:",
			      NULL, "grep CONFIG_PERF_EVENTS= /boot/config-$(uname -r)");
	} else {
		tv_check_say(check, " even for a software event.");
		tv_check_fail(check, "open_failed", "See what that means:", NULL,
			      "tracevet explain open %lld", access->open_errno);
	}
}

void tv_check_permission(struct tv_diagnosis *d)
{
	const struct tv_host_access *access = &d->host->access;
	const bool privileged = access->cap_sys_admin || access->cap_perfmon;
	struct tv_check *check = tv_check_add(d, TV_CHECK_PERMISSION);

	if (access->filter_errno)
		fail_seccomp(check, access->filter_errno);
	else if (access->open_errno == EACCES && access->paranoid > 2 && !access->cap_sys_admin)
		fail_paranoid(check, access);
	else if (access->open_errno)
		fail_other_refusal(check, access);
	else
		tv_check_say(check, "This user may watch %s (perf_event_paranoid is %lld).",
			     privileged || access->paranoid < 1 ? "whole CPUs and the kernel" :
			     access->paranoid == 1 ? "their own programs, in the kernel too" :
						     "their own programs, in user mode only",
			     access->paranoid);
}

static void say_registers(struct tv_check *check, const struct tv_host *host, u64 mask)
{
	char list[TV_REG_LIST_SIZE];
	struct tv_reg_names names;

	tv_reg_names(&names, tv_regs_of(host->system.machine), mask);
	tv_check_say(check, "%s.", tv_reg_names_join(list, &names, ' '));
}

void tv_check_registers(struct tv_diagnosis *d)
{
	const struct tv_host_access *access = &d->host->access;
	struct tv_check *check;

	if (!access->regs)
		return;
	check = tv_check_add(d, "registers");
	tv_check_say(check, "Samples can hold ");
	say_registers(check, d->host, access->regs);
	if (access->pmu_regs) {
		tv_check_say(check, " Those of hardware events can also hold ");
		say_registers(check, d->host, access->pmu_regs);
	}
}
