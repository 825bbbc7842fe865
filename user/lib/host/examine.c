// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What can be read of the host without trying anything. */
#include <stdlib.h>
#include <sys/klog.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "lib/base/sysfs.h"
#include "lib/counters/module.h"
#include "lib/cpu/cpus.h"
#include "lib/host/memory.h"
#include "lib/host/trials.h"

#define SYSLOG_ACTION_READ_ALL 3
#define SYSLOG_ACTION_SIZE_BUFFER 10

#define DEVICE_TREE "/proc/device-tree/"
#define DMI "/sys/class/dmi/id/"

/* Arm and POWER have no CPUID to name a hypervisor. The first sign that is there decides. */
static const char *hypervisor_by_firmware(void)
{
	static const struct {
		char path[48], part[24], name[24];
	} signs[] = {
		{ "/sys/hypervisor/type", "xen", "Xen" },
		{ DEVICE_TREE "hypervisor/compatible", "linux,kvm", "KVM" },
		{ "/proc/cpuinfo", "emulated by qemu", "QEMU" },
		{ DEVICE_TREE "fw-cfg*/compatible", "qemu", "QEMU" },
		{ DEVICE_TREE "compatible", "linux,dummy-virt", "an unknown hypervisor" },
		{ DEVICE_TREE "ibm,partition-name", "", "PowerVM" },
		{ DMI "product_name", "metal", "" },
		{ DMI "product_name", "KVM", "KVM" },
		{ DMI "product_name", "Virtual Machine", "Hyper-V" },
		{ DMI "product_name", "Google Compute Engine", "Google Compute Engine" },
		{ DMI "product_name", "Apple Virtualization", "Apple Virtualization" },
		{ DMI "sys_vendor", "QEMU", "QEMU" },
		{ DMI "sys_vendor", "Amazon EC2", "Amazon Nitro" },
		{ DMI "sys_vendor", "VMware", "VMware" },
		{ DMI "sys_vendor", "Parallels", "Parallels" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
		if (tv_sysfs_contains(signs[i].path, signs[i].part))
			return signs[i].name;
	}
	return "";
}

static const char *hypervisor_of(const struct tv_cpu_id *id)
{
	if (id->arch != TV_ARCH_X86)
		return hypervisor_by_firmware();
	if (!id->x86.guest)
		return "";
	if (tv_x86_hypervisor(&id->x86))
		return tv_x86_hypervisor(&id->x86);
	return *id->x86.hypervisor ? id->x86.hypervisor : "an unknown hypervisor";
}

static void describe_core(struct tv_host_core *core, const struct tv_core_type *type)
{
	const char *name = tv_cpu_name(&type->id), *design = tv_cpu_core(&type->id);
	const char *vendor = tv_cpu_vendor(&type->id);

	/* A list that does not fit loses whole CPUs, never digits. */
	if (!memccpy(core->cpus, type->cpus, 0, sizeof(core->cpus)))
		*(char *)memrchr(core->cpus, ',', sizeof(core->cpus)) = '\0';
	core->id = tv_cpu_raw_id(&type->id);
	if (!name)
		snprintf(core->name, sizeof(core->name), "CPU 0x%llx", core->id);
	else if (design && type->id.x86.hybrid)
		snprintf(core->name, sizeof(core->name), "%s's %s", name, design);
	else
		snprintf(core->name, sizeof(core->name), "%s", name);
	snprintf(core->vendor, sizeof(core->vendor), "%s", vendor ? vendor : "");
	core->pt = tv_cpu_has_pt(&type->id);
	for (int reg = 0; core->pt && reg < TV_PT_NR_REGS; reg++)
		core->pt_regs[reg] = type->id.x86.pt_regs[reg];
}

static int read_cores(struct tv_host *host, struct tv_error *err)
{
	struct tv_cpus cpus;

	if (tv_cpus_live(&cpus, err))
		return -1;
	for (; host->nr_cores < cpus.nr_types && host->nr_cores < TV_HOST_MAX_CORES;
	     host->nr_cores++)
		describe_core(&host->cores[host->nr_cores], &cpus.types[host->nr_cores]);
	snprintf(host->system.hypervisor, sizeof(host->system.hypervisor), "%s",
		 hypervisor_of(&cpus.types[0].id));
	tv_cpus_free(&cpus);
	return 0;
}

static bool kernel_log_has(const char *part)
{
	const int size = klogctl(SYSLOG_ACTION_SIZE_BUFFER, NULL, 0);
	char *log = size > 0 ? malloc(size) : NULL;
	const int len = log ? klogctl(SYSLOG_ACTION_READ_ALL, log, size) : 0;
	const bool found = len > 0 && memmem(log, len, part, strlen(part));

	free(log);
	return found;
}

/* The last such argument counts, and the kernel reads only the start of its value. */
static bool kpti_is_requested(void)
{
	char cmdline[4096], *rest = cmdline;
	bool requested = false;

	tv_sysfs_read(cmdline, sizeof(cmdline), "/proc/cmdline");
	for (const char *arg; (arg = strsep(&rest, " "));) {
		if (!strncmp(arg, "kpti=", 5) && arg[5])
			requested = strchr("1yYtT", arg[5]) || !strncasecmp(arg + 5, "on", 2);
	}
	return requested;
}

/* Where KPTI is on for KASLR's sake or by request, sysfs still says "Not affected". */
static bool kpti_is_on(void)
{
	return kpti_is_requested() ||
	       tv_sysfs_contains("/sys/devices/system/cpu/vulnerabilities/meltdown", "PTI") ||
	       kernel_log_has("Kernel page table isolation (KPTI)") ||
	       kernel_log_has("profiling buffer inaccessible");
}

static void read_arm_devices(struct tv_host_system *system)
{
	static const char devices[] = "/sys/bus/{platform,amba}/devices/*/uevent";

	system->kpti = kpti_is_on();
	system->spe_device = tv_sysfs_exists("/sys/bus/platform/devices/arm,spe-v1*") ||
			     tv_sysfs_contains(devices, "arm,statistical-profiling-extension");
	system->spe_driver = tv_sysfs_exists("/sys/bus/platform/drivers/arm_spe_pmu");
	system->coresight_device = tv_sysfs_exists("/sys/bus/acpi/devices/ARMHC500*") ||
				   tv_sysfs_contains(devices, "arm,coresight-etm") ||
				   tv_sysfs_contains(devices, "arm,embedded-trace-extension");
}

static void read_system(struct tv_host_system *system)
{
	struct utsname uts;

	uname(&uts);
	snprintf(system->machine, sizeof(system->machine), "%.15s", uts.machine);
	snprintf(system->kernel, sizeof(system->kernel), "%s", uts.release);
	system->nr_cpus = sysconf(_SC_NPROCESSORS_ONLN);
	system->no_sysfs = !tv_sysfs_exists(TV_PMU_DIR "/software");
	system->kvm_intel = tv_sysfs_exists("/sys/module/kvm_intel");
	if (tv_arch_of_machine(system->machine) == TV_ARCH_ARM)
		read_arm_devices(system);
}

static void read_module(struct tv_host_module *module, const char *kernel)
{
	char text[128];
	const char *mode;

	module->loaded = tv_module_is_loaded();
	module->no_support = !tv_sysfs_exists("/proc/modules");
	module->loading_disabled = tv_sysfs_number("/proc/sys/kernel/modules_disabled", 0);
	module->signature_needed =
		tv_sysfs_contains("/sys/module/module/parameters/sig_enforce", "Y");
	tv_sysfs_read(text, sizeof(text), "/sys/kernel/security/lockdown");
	mode = strchr(text, '[');
	if (mode && strncmp(++mode, "none", 4) != 0)
		snprintf(module->lockdown, sizeof(module->lockdown), "%.*s",
			 (int)strcspn(mode, "]"), mode);
	snprintf(text, sizeof(text), "/lib/modules/%s/modules.dep", kernel);
	module->installed = !module->loaded && tv_sysfs_contains(text, "/tracevet.ko");
}

static int read_facts(struct tv_host *host, struct tv_error *err)
{
	memset(host, 0, sizeof(*host));
	if (read_cores(host, err))
		return -1;
	read_system(&host->system);
	tv_host_read_memory(host);
	return 0;
}

int tv_host_examine(struct tv_host *host, struct tv_error *err)
{
	if (read_facts(host, err))
		return -1;
	host->system.disable_irq = tv_kernel_has_name("pending_disable_irq");
	read_module(&host->module, host->system.kernel);
	tv_host_try_access(host);
	tv_host_try_registers(host);
	tv_host_try_allowance(host);
	tv_host_try_traces(host, tv_trial_size(host));
	tv_host_find_holders(host);
	return 0;
}

int tv_host_examine_pmus(struct tv_host *host, struct tv_error *err)
{
	if (read_facts(host, err))
		return -1;
	if (tv_has_tracing_pmu()) {
		tv_host_try_access(host);
		tv_host_try_traces(host, TV_SMALL_AUX);
	}
	return 0;
}
