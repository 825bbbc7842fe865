// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Whether each of the architecture's tracers has a PMU, and if not, which layer took it away. */
#include "lib/cpu/cpus.h"
#include "lib/doctor/check.h"

#define SAMPLE_INSTEAD "perf record -g -- JOB"

static const char *check_name(enum tv_tracer tracer)
{
	return tracer == TV_TRACER_CORESIGHT ? "coresight" : tv_tracer_prefix(tracer);
}

static const char *pmu_of(const struct tv_host *host, enum tv_tracer tracer)
{
	for (unsigned int i = 0; i < host->nr_traces; i++) {
		if (tv_tracer_of(host->traces[i].pmu) == tracer)
			return host->traces[i].pmu;
	}
	return NULL;
}

static void fail_no_hardware(struct tv_check *check, const struct tv_host *host, const char *advice)
{
	if (*host->system.hypervisor)
		tv_check_say(check, " This is a guest of %s, which decides what CPU it shows.",
			     host->system.hypervisor);
	tv_check_fail(check, "no_hardware", advice, NULL, SAMPLE_INSTEAD);
}

void tv_fail_hidden(struct tv_check *check)
{
	tv_check_fail(check, "hypervisor", "Trace on bare metal. Here, sample instead:", NULL,
		      SAMPLE_INSTEAD);
}

static void fail_firmware(struct tv_check *check)
{
	tv_check_fail(check, "firmware",
		      "Look for a trace, profiling or debug setting in the firmware's set-up, or "
		      "for newer firmware:",
		      "Such settings often open the hardware to external debuggers too.",
		      "sudo systemctl reboot --firmware-setup");
}

static void fail_hidden_pt(struct tv_check *check, const char *hypervisor)
{
	if (!strcmp(hypervisor, "Hyper-V"))
		tv_check_fail(check, "hypervisor",
			      "Use bare metal, or stop the guest and run this on its Windows host:",
			      "The guest then drives the host's real counters and tracing "
			      "hardware.",
			      "Set-VMProcessor -VMName NAME -Perfmon @('pmu','ipt')");
	else if (!strcmp(hypervisor, "KVM"))
		tv_check_fail(check, "hypervisor",
			      "Use bare metal. Or, if the host's kernel still has KVM's PT mode, "
			      "stop its guests, run this there and start the guest with -cpu "
			      "host,+intel-pt:",
			      "The host can then no longer trace its guests, and newer kernels "
			      "disable this mode because guests can harm the host through it.",
			      "ls /sys/module/kvm_intel/parameters/pt_mode && sudo modprobe -r "
			      "kvm_intel && sudo modprobe kvm_intel pt_mode=1");
	else
		tv_fail_hidden(check);
}

/* A model that is newer than the tables has it, as all have since Broadwell and Goldmont. */
static bool should_have_pt(const struct tv_x86_id *id)
{
	const u32 family = tv_x86_family(id->signature);
	const bool recent = family > 0xf || (family == 6 && tv_x86_model(id->signature) > 0x8f);

	return tv_pt_in_silicon(id) || (tv_x86_vendor(id) == TV_X86_INTEL && recent);
}

static void explain_no_pt(struct tv_check *check, const struct tv_host *host)
{
	const struct tv_host_core *core = &host->cores[0];
	const struct tv_x86_id id = tv_host_x86_id(core);
	const char *hypervisor = host->system.hypervisor;

	if (core->pt) {
		tv_check_say(check,
			     "CPUID says that %s has Intel PT, but the kernel has no intel_pt PMU: "
			     "it lacks the driver, or the driver gave up.",
			     core->name);
		tv_check_fail(check, "no_driver",
			      "Boot a kernel with CONFIG_PERF_EVENTS and CONFIG_CPU_SUP_INTEL and "
			      "without clearcpuid, as distributions' are. A driver that gave up "
			      "says why in the log:",
			      NULL, "sudo dmesg | grep -E 'ToPA|PT is|intel_pt'");
	} else if (!should_have_pt(&id)) {
		tv_check_say(check, "The CPU, %s %s, has no Intel PT.", core->vendor, core->name);
		fail_no_hardware(check, host,
				 "No setting adds it: trace on an Intel CPU, Broadwell or later. "
				 "Here, sample instead:");
	} else if (*hypervisor) {
		tv_check_say(check, "%s has Intel PT, but the hypervisor, %s, hides it.",
			     core->name, hypervisor);
		fail_hidden_pt(check, hypervisor);
	} else {
		tv_check_say(check,
			     "%s has Intel PT, but its CPUID bit is clear: firmware turned it off, "
			     "or a hypervisor hides both it and itself.",
			     core->name);
		fail_firmware(check);
	}
}

/* SPE is optional, and only the kernel sees its ID field. These cores always come with it. */
static const struct tv_host_core *core_with_spe(const struct tv_host *host)
{
	static const char families[][16] = { "Neoverse N", "Neoverse V", "Azure Cobalt" };

	for (unsigned int i = 0; i < host->nr_cores; i++) {
		const char *name = tv_arm_name(host->cores[i].id);

		for (size_t j = 0; name && j < ARRAY_SIZE(families); j++) {
			if (strstr(name, families[j]))
				return &host->cores[i];
		}
	}
	return NULL;
}

static void fail_kpti(struct tv_check *check)
{
	tv_check_fail(check, "kpti", "Boot with kpti=off; with Debian's GRUB:",
		      "User code can then defeat the kernel's address randomisation, and on a core "
		      "with the Meltdown flaw read kernel memory.",
		      "echo 'GRUB_CMDLINE_LINUX=\"$GRUB_CMDLINE_LINUX kpti=off\"' | sudo tee "
		      "/etc/default/grub.d/kpti.cfg && sudo update-grub && sudo reboot");
}

static void explain_undescribed_spe(struct tv_check *check, const struct tv_host *host)
{
	const struct tv_host_core *core = core_with_spe(host);

	if (!core) {
		tv_check_say(check,
			     "Firmware describes no Arm SPE, and %s is not known to have it.",
			     host->cores[0].name);
		fail_no_hardware(check, host,
				 "Trace on a core that has it, such as a Neoverse N or V. Here, "
				 "sample instead:");
	} else if (*host->system.hypervisor) {
		tv_check_say(check, "%s has Arm SPE, but the hypervisor, %s, hides it.", core->name,
			     host->system.hypervisor);
		tv_fail_hidden(check);
	} else {
		tv_check_say(check, "%s has Arm SPE, but firmware does not describe it.",
			     core->name);
		fail_firmware(check);
	}
}

static void explain_no_spe(struct tv_check *check, const struct tv_host *host)
{
	const struct tv_host_system *system = &host->system;

	if (!system->spe_device) {
		explain_undescribed_spe(check, host);
	} else if (!system->spe_driver) {
		tv_check_say(check, "Firmware describes Arm SPE, but its driver is not loaded.");
		tv_check_fail(check, "no_driver",
			      "Load it; the kernel needs CONFIG_ARM_SPE_PMU:", NULL,
			      "sudo modprobe arm_spe_pmu");
	} else if (system->kpti) {
		tv_check_say(check, "The Arm SPE driver refuses to run while kernel page table "
				    "isolation (KPTI) is on.");
		fail_kpti(check);
	} else {
		tv_check_say(check, "The Arm SPE driver refused the device, most often because of "
				    "kernel page table isolation (KPTI), or because firmware keeps "
				    "the profiling buffer.");
		tv_check_fail(check, "driver_refused",
			      "Only the kernel log says which; 'sudo tracevet doctor' reads it "
			      "too:",
			      NULL, "sudo dmesg | grep arm_spe");
	}
}

/* The next obstacle, once the nearer one is gone. */
static void check_kpti(struct tv_diagnosis *d)
{
	const struct tv_host_system *system = &d->host->system;
	struct tv_check *check;

	if (!system->kpti || (system->spe_device && system->spe_driver) ||
	    (!system->spe_device && !core_with_spe(d->host)))
		return;
	check = tv_check_add(d, "kpti");
	tv_check_say(check, "Kernel page table isolation (KPTI) is on, and the Arm SPE driver "
			    "refuses to run under it.");
	fail_kpti(check);
}

static void explain_no_coresight(struct tv_check *check, const struct tv_host *host)
{
	if (host->system.coresight_device) {
		tv_check_say(check, "Firmware describes CoreSight, but its drivers are not "
				    "loaded.");
		tv_check_fail(check, "no_driver",
			      "Load them; the kernel needs CONFIG_CORESIGHT:", NULL,
			      TV_LOAD_CORESIGHT);
	} else if (*host->system.hypervisor) {
		tv_check_say(check, "The hypervisor, %s, gives this guest no CoreSight.",
			     host->system.hypervisor);
		tv_fail_hidden(check);
	} else {
		tv_check_say(check, "Firmware describes no CoreSight trace unit.");
		fail_firmware(check);
	}
}

static void explain_no_bhrb(struct tv_check *check, const struct tv_host *host)
{
	tv_check_say(check, "The kernel has no PMU driver for %s, and so no branch history buffer.",
		     host->cores[0].name);
	tv_check_fail(check, "no_driver",
		      "Boot a kernel with CONFIG_PPC_PERF_CTRS that knows this CPU. The log says "
		      "which PMU it found:",
		      NULL, "sudo dmesg | grep 'performance monitor'");
}

static void check_tracer(struct tv_diagnosis *d, enum tv_tracer tracer,
			 void (*explain_absence)(struct tv_check *, const struct tv_host *))
{
	const char *pmu = pmu_of(d->host, tracer);
	struct tv_check *check;

	if (!pmu && !explain_absence)
		return;
	check = tv_check_add(d, check_name(tracer));
	check->absent_pmu = pmu ? NULL : tv_tracer_prefix(tracer);
	if (pmu) {
		tv_check_say(check, "The kernel has the %s PMU.",
			     tracer == TV_TRACER_BHRB ? "cpu" : pmu);
	} else if (d->host->system.no_sysfs) {
		tv_check_say(check, "No PMU can be seen in /sys/bus/event_source, where perf finds "
				    "them.");
		tv_check_fail(check, "no_sysfs",
			      "Mount sysfs, if the kernel has CONFIG_PERF_EVENTS and the sandbox "
			      "allows it:",
			      "Programs here can then see the host's devices.",
			      "sudo mount -t sysfs -o ro sysfs /sys");
	} else {
		explain_absence(check, d->host);
	}
}

void tv_check_hardware(struct tv_diagnosis *d)
{
	const enum tv_arch arch = tv_arch_of_machine(d->host->system.machine);

	check_tracer(d, TV_TRACER_PT, arch == TV_ARCH_X86 ? explain_no_pt : NULL);
	check_tracer(d, TV_TRACER_SPE, arch == TV_ARCH_ARM ? explain_no_spe : NULL);
	if (!pmu_of(d->host, TV_TRACER_SPE))
		check_kpti(d);
	check_tracer(d, TV_TRACER_CORESIGHT, arch == TV_ARCH_ARM ? explain_no_coresight : NULL);
	check_tracer(d, TV_TRACER_BHRB, arch == TV_ARCH_PPC ? explain_no_bhrb : NULL);
}
