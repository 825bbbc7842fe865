// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Which tracing PMUs are there, by sysfs alone. */
#include <dirent.h>
#include <sys/stat.h>

#include "lib/base/sysfs.h"
#include "lib/host/trials.h"

const char *tv_tracing_pmu(const char *entry)
{
#ifdef __powerpc64__
	/* POWER's branch history is a feature of its ordinary PMU. */
	if (!strcmp(entry, "cpu"))
		return tv_tracer_prefix(TV_TRACER_BHRB);
#endif
	return tv_tracer_of(entry) < TV_NR_TRACERS ? entry : NULL;
}

/* One step of FNV-1a. */
static u64 mix(u64 stamp, u64 value)
{
	return (stamp ^ value) * 0x100000001b3;
}

/* sysfs gives a PMU that is registered again a new inode. Returns 0 if there is no tracing PMU. */
static u64 stamp_of_pmus(void)
{
	DIR *dir = opendir(TV_PMU_DIR);
	u64 stamp = 0;

	if (!dir)
		return 0;
	for (const struct dirent *entry; (entry = readdir(dir));) {
		if (tv_tracing_pmu(entry->d_name))
			stamp = mix(stamp, entry->d_ino);
	}
	closedir(dir);
	return stamp;
}

bool tv_has_tracing_pmu(void)
{
	return stamp_of_pmus();
}

u64 tv_host_stamp(void)
{
	char online[TV_HOST_CPUS_SIZE];
	u64 stamp = stamp_of_pmus();
	struct stat kvm;

	if (!stamp)
		return 0;
	if (!stat("/sys/module/kvm_intel", &kvm))
		stamp = mix(stamp, kvm.st_ino);
	tv_sysfs_read(online, sizeof(online), "/sys/devices/system/cpu/online");
	for (const char *c = online; *c; c++)
		stamp = mix(stamp, *c);
	return stamp;
}
