// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Why tracevet's module is not loaded. Tracing works without it; only the counters need it. */
#include "lib/doctor/check.h"

#define USE_BPF "sudo systemctl enable --now tracevetd"

static void warn_unsigned(struct tv_check *check, const struct tv_host_module *module)
{
	if (*module->lockdown)
		tv_check_say(check, "kernel lockdown (%s) refuses unsigned modules.",
			     module->lockdown);
	else
		tv_check_say(check, "this kernel refuses unsigned modules (module.sig_enforce).");
	if (module->installed)
		tv_check_say(check, " Once its key is enrolled, 'modprobe tracevet' loads it.");
	tv_check_warn(check, *module->lockdown ? "lockdown" : "signature",
		      "Enrol the key that DKMS signs the module with, and reboot",
		      "Whoever can read the private key beside it can then load any code into the "
		      "kernel.",
		      "sudo mokutil --import /var/lib/dkms/mok.pub");
	/* That level also stops BPF from reading kernel memory. */
	if (strcmp(module->lockdown, "confidentiality") != 0)
		tv_check_advise(check, "; until then, tracevetd can count with BPF");
	tv_check_advise(check, ":");
}

void tv_check_module(struct tv_diagnosis *d)
{
	const struct tv_host_module *module = &d->host->module;
	struct tv_check *check = tv_check_add(d, "module");

	if (module->loaded) {
		tv_check_say(check, "The tracevet module is loaded.");
		return;
	}
	tv_check_say(check, "The tracevet module, which counts loss, is not loaded: ");
	if (module->no_support) {
		tv_check_say(check, "this kernel has no module support.");
		tv_check_warn(
			check, "no_module_support",
			"Count with BPF instead, if the kernel has BTF, and ftrace or kprobes:",
			NULL, USE_BPF);
	} else if (module->loading_disabled) {
		tv_check_say(check, "kernel.modules_disabled is set, which only a reboot undoes.");
		tv_check_warn(check, "modules_disabled",
			      "Load it earlier in the next boot, or count with BPF instead:", NULL,
			      USE_BPF);
	} else if (*module->lockdown || module->signature_needed) {
		warn_unsigned(check, module);
	} else if (module->installed) {
		tv_check_say(check, "it is installed, but nothing has loaded it.");
		tv_check_warn(check, "not_loaded", "Load it:", NULL, "sudo modprobe tracevet");
	} else {
		tv_check_say(check, "it is not installed for kernel %s.", d->host->system.kernel);
		tv_check_warn(check, "not_installed",
			      "Install the tracevet-dkms package, or in tracevet's source tree "
			      "run:",
			      "A module runs with all the kernel's privileges, and one from "
			      "outside its tree taints it.",
			      "make module && sudo insmod build/kmod/tracevet.ko");
	}
}
