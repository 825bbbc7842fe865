// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What became of each short trace: opening it, mapping it, and what it held. */
#include <errno.h>

#include "lib/doctor/check.h"
#include "lib/host/memory.h"

static void fail_for_holders(struct tv_check *check, const char *cause, const struct tv_host *host)
{
	const struct tv_host_holder *holders = host->holders;
	char pids[TV_HOST_MAX_HOLDERS * 24] = "", *end = pids;

	if (!host->nr_holders) {
		tv_check_say(check, ", and this user cannot see which.");
		tv_check_fail(check, cause, "Ask as root, outside any container:", NULL,
			      "sudo tracevet doctor");
		return;
	}
	tv_check_say(check, holders->seen ? ":" : ", probably");
	for (unsigned int i = 0; i < host->nr_holders; i++) {
		tv_check_say(check, "%s %s (pid %lld, uid %lld)", i ? " or" : "", holders[i].name,
			     holders[i].pid, holders[i].uid);
		end += sprintf(end, i ? ",%lld" : "%lld", holders[i].pid);
	}
	tv_check_say(check, ".");
	if (host->nr_holders == 1 && holders->seen && holders->pid > 1)
		tv_check_fail(check, cause, "Wait for it, or end its recording:", NULL,
			      "sudo kill -INT %s", pids);
	else
		tv_check_fail(check, cause, "Wait for it, or see which to stop:", NULL, "ps -fp %s",
			      pids);
}

static void fail_open(struct tv_check *check, const struct tv_host *host)
{
	const s64 error = check->trace->open_errno;

	if (error == EBUSY) {
		tv_check_say(check, "another recorder holds the PMU (EBUSY)");
		fail_for_holders(check, "busy", host);
	} else if (error == EOPNOTSUPP && tv_tracer_of(check->trace->pmu) == TV_TRACER_BHRB) {
		tv_check_say(check, "the PMU takes no branch stacks. The CPU is older than POWER8, "
				    "or the kernel drives it as a generic one.");
		tv_check_fail(check, "no_driver",
			      "If this does not name POWER8 or later, boot a kernel that knows the "
			      "CPU:",
			      NULL, "cat /sys/bus/event_source/devices/cpu/caps/pmu_name");
	} else {
		tv_check_say(check, "perf_event_open fails with ");
		tv_check_say_errno(check, error);
		tv_check_say(check, ".");
		tv_check_fail(check, "open_failed", "See what that means:", NULL,
			      "tracevet explain open %lld", error);
	}
}

static void fail_map(struct tv_check *check, const struct tv_diagnosis *d)
{
	const s64 error = check->trace->map_errno;

	tv_check_say(check, "not even the smallest buffer can be mapped (");
	tv_check_say_errno(check, error);
	tv_check_say(check, ").");
	if (!tv_locks_freely(d->host) && (error == EPERM || d->aux_largest < TV_PERF_RING_SIZE)) {
		tv_fail_locked_memory(check, d);
	} else if (tv_tracer_of(check->trace->pmu) == TV_TRACER_CORESIGHT) {
		tv_check_say(check, " This CPU has no trace unit, or no path from it to a sink.");
		tv_check_fail(check, "no_sink", "Load the rest of CoreSight's drivers:", NULL,
			      TV_LOAD_CORESIGHT);
	} else {
		tv_fail_no_memory(check);
	}
}

static void fail_broadwell(struct tv_check *check, const struct tv_host *host)
{
	tv_check_say(check, " Broadwell does not trace in VMX operation, ");
	if (host->system.kvm_intel) {
		tv_check_say(check, "and kvm_intel is loaded.");
		tv_fail_vmx(check);
		return;
	}
	tv_check_say(check, "which kvm_intel or another hypervisor turns on.");
	tv_check_fail(
		check, "vmx",
		"On the physical machine, stop the virtual ones and unload their hypervisor's "
		"module. This finds it:",
		NULL, "lsmod | grep -E 'kvm_intel|vboxdrv|vmmon'");
}

static void fail_empty(struct tv_check *check, const struct tv_host *host)
{
	const enum tv_tracer tracer = tv_tracer_of(check->trace->pmu);

	tv_check_say(check, "the event opens, but the trace is empty.");
	if (tracer == TV_TRACER_PT && tv_is_broadwell(&host->cores[check->trace->core])) {
		fail_broadwell(check, host);
	} else if (*host->system.hypervisor) {
		tv_check_say(check, " The hypervisor, %s, shows the PMU but does not make it work.",
			     host->system.hypervisor);
		tv_fail_hidden(check);
	} else {
		tv_check_fail(check, "empty_trace",
			      "Firmware or an external debugger may keep the hardware. Look for "
			      "the driver's messages:",
			      NULL, "sudo dmesg | grep -iE 'intel_pt|ToPA|arm_spe|coresight|perf'");
	}
}

/* A sample of POWER's may come with no branches in it. */
static bool is_empty(const struct tv_host_trace *trace)
{
	return !(tv_tracer_of(trace->pmu) == TV_TRACER_BHRB ? trace->items : trace->bytes);
}

static void judge_content(struct tv_check *check)
{
	const struct tv_host_trace *trace = check->trace;
	const enum tv_tracer tracer = tv_tracer_of(trace->pmu);

	if (tracer == TV_TRACER_BHRB) {
		tv_check_say(check, "%lld branches were recorded.", trace->items);
	} else if (tracer != TV_TRACER_PT) {
		tv_check_say(check, "%lld bytes were recorded, and not decoded.", trace->bytes);
	} else if (trace->items && !trace->errors) {
		tv_check_say(check, "%lld bytes were recorded, and their %lld packets decode.",
			     trace->bytes, trace->items);
	} else {
		tv_check_say(check, "%lld bytes were recorded, but they are damaged: %s.",
			     trace->bytes,
			     trace->errors ? "some packets do not decode" : "there is no PSB");
		tv_check_fail(check, "damaged_trace",
			      "Update the CPU's microcode and the kernel. This shows where the "
			      "damage is:",
			      NULL, "perf record -e intel_pt//u -o - true | tracevet scan -");
	}
}

static void check_trace(struct tv_diagnosis *d, const struct tv_host_trace *trace)
{
	const struct tv_host_core *core = &d->host->cores[trace->core];
	struct tv_check *check = tv_check_add(d, "trace");

	check->trace = trace;
	tv_check_say(check, "%s on CPUs %.200s (%s): ", trace->pmu, core->cpus, core->name);
	if (trace->unreachable) {
		tv_check_say(check, "not tried, as this process's cpuset has none of them.");
		tv_check_fail(check, "cpuset", "If the job is to run there, ask from there:", NULL,
			      "sudo systemd-run --scope -p AllowedCPUs=%s tracevet doctor",
			      core->cpus);
	} else if (trace->unsafe) {
		tv_check_say(check, "not tried. The hypervisor, QEMU, shows no sign of KVM, and "
				    "its emulated CPU may lack the branch history buffer, in which "
				    "case using it crashes the kernel.");
		tv_fail_hidden(check);
	} else if (trace->open_errno) {
		fail_open(check, d->host);
	} else if (trace->map_errno) {
		fail_map(check, d);
	} else if (is_empty(trace)) {
		fail_empty(check, d->host);
	} else {
		judge_content(check);
	}
	if (!check->cause)
		d->can_trace = d->works[tv_tracer_of(trace->pmu)] = true;
}

/* Recorders of single programs share an exclusive PMU, but not with a recorder of CPUs. */
static void check_sharing(struct tv_diagnosis *d)
{
	struct tv_check *check;

	for (unsigned int i = 0; i < d->host->nr_traces; i++) {
		if (d->host->traces[i].open_errno == EBUSY)
			return;
	}
	if (!d->host->nr_holders)
		return;
	check = tv_check_add(d, "sharing");
	tv_check_say(check, "Tracing whole CPUs (perf record -a) would fail with EBUSY while "
			    "another recorder traces its own programs");
	fail_for_holders(check, "shared", d->host);
	check->blocking = false;
}

void tv_check_traces(struct tv_diagnosis *d)
{
	const struct tv_host *host = d->host;

	if (!tv_host_may_open(host))
		return;
	for (unsigned int i = 0; i < host->nr_traces; i++)
		check_trace(d, &host->traces[i]);
	check_sharing(d);
}
