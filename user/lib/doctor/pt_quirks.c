// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What can spoil an Intel PT trace on a host that does trace. */
#include <tracevet/x86_pt.h>

#include "lib/doctor/check.h"

bool tv_is_broadwell(const struct tv_host_core *core)
{
	const struct tv_x86_id id = tv_host_x86_id(core);
	const char *design = tv_x86_core(&id);

	return design && !strcmp(design, "Broadwell");
}

void tv_fail_vmx(struct tv_check *check)
{
	tv_check_fail(
		check, "vmx",
		"Stopping this host's virtual machines is not enough where "
		"kvm.enable_virt_at_load is on, as it is by default since Linux 6.12. Stop them, "
		"and boot with that set to 0 or unload KVM:",
		NULL, "sudo modprobe -r kvm_intel");
}

static void check_vmx(struct tv_diagnosis *d)
{
	struct tv_check *check;

	if (!d->works[TV_TRACER_PT] || !d->host->system.kvm_intel ||
	    !tv_is_broadwell(&d->host->cores[0]))
		return;
	check = tv_check_add(d, "vmx");
	tv_check_say(check, "kvm_intel is loaded, and Broadwell does not trace in VMX operation: "
			    "traces will be empty whenever a virtual machine runs.");
	tv_fail_vmx(check);
	check->blocking = false;
}

static bool cap_differs(const struct tv_host *host, enum tv_pt_cap cap)
{
	const struct tv_x86_id first = tv_host_x86_id(&host->cores[0]);

	for (unsigned int i = 1; i < host->nr_cores; i++) {
		const struct tv_x86_id id = tv_host_x86_id(&host->cores[i]);

		if (tv_pt_cap(&id, cap) != tv_pt_cap(&first, cap))
			return true;
	}
	return false;
}

static void check_core_types(struct tv_diagnosis *d)
{
	const struct tv_host *host = d->host;
	struct tv_check *check;

	if (host->nr_cores < 2 || !host->cores[0].pt)
		return;
	check = tv_check_add(d, "core_types");
	for (enum tv_pt_cap cap = 0; cap < TV_PT_NR_CAPS; cap++) {
		if (cap_differs(host, cap))
			tv_check_say(check, "%s%s",
				     *check->text ? ", " : "The core types differ in Intel PT's ",
				     tv_pt_field(cap)->name);
	}
	if (!*check->text) {
		tv_check_say(check, "All core types have the same Intel PT capabilities.");
		return;
	}
	tv_check_say(check, ", so decoding can break after a thread migrates between P-cores and "
			    "E-cores.");
	tv_check_warn(check, "core_types_differ", "Keep the job on one core type:", NULL,
		      "taskset -c %s JOB", host->cores[0].cpus);
}

static void check_errata(struct tv_diagnosis *d)
{
	struct tv_check *check;
	bool known = false;

	for (unsigned int i = 0; i < d->host->nr_cores; i++) {
		const struct tv_x86_id id = tv_host_x86_id(&d->host->cores[i]);
		const struct tv_pt_model *model = tv_pt_in_silicon(&id);

		known |= model || id.pt;
		d->errata |= model ? model->errata : 0;
	}
	if (!known)
		return;
	check = tv_check_add(d, "errata");
	tv_check_say(check, d->errata ? "Decoders must allow for these Intel PT errata:" :
					"No Intel PT erratum is known for this CPU.");
	for (enum tv_pt_erratum erratum = 0; erratum < TV_PT_NR_ERRATA; erratum++) {
		if (d->errata >> erratum & 1)
			tv_check_say(check, " [%s] %s", tv_pt_erratum_name(erratum),
				     tv_pt_erratum_text(erratum));
	}
}

void tv_check_pt_quirks(struct tv_diagnosis *d)
{
	check_vmx(d);
	check_core_types(d);
	check_errata(d);
}
