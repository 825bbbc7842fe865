// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* This machine's CPUs. An identity is only ever read on the CPU that it belongs to. */
#include <fcntl.h>
#include <unistd.h>

#include <tracevet/cpu_record.h>

#include "lib/cpu/mask.h"
#include "lib/cpu/reader.h"

#define SYSFS_CPU_DIR "/sys/devices/system/cpu/"
#define CPU_LIST_LIMIT (1 << 20)

/* The kernel emulates the privileged reads on arm64 and POWER. */
static void identify_here(struct tv_cpu_id *id)
{
#if defined(__x86_64__)
	tv_cpu_id_init(id, TV_ARCH_X86);
	tv_cpuid_identify(&id->x86, tv_cpuid_here, NULL);
#elif defined(__aarch64__)
	u64 midr;

	asm volatile("mrs %0, midr_el1" : "=r"(midr));
	tv_cpu_id_init(id, TV_ARCH_ARM);
	id->arm.midr = midr;
#elif defined(__powerpc64__)
	u64 pvr;

	asm volatile("mfpvr %0" : "=r"(pvr));
	tv_cpu_id_init(id, TV_ARCH_PPC);
	id->ppc.pvr = pvr;
#else
#error "tracevet runs on x86-64, arm64 and ppc64le"
#endif
}

/* Returns @id, or NULL for a CPU that is outside the cpuset or goes offline meanwhile. */
static struct tv_cpu_id *identify_on(unsigned int cpu, struct tv_cpu_id *id)
{
	if (!tv_move_to_cpu(cpu))
		return NULL;
	identify_here(id);
	return sched_getcpu() == (int)cpu ? id : NULL;
}

/* Only the kernel knows x86 microcode and POWER's architected PVR; @told is its /proc/cpuinfo. */
static int add_cpu(struct tv_cpus *cpus, unsigned int cpu, struct tv_cpu_id *id,
		   const struct tv_cpus *told, struct tv_error *err)
{
	const u32 state = tv_cpu_state(told, cpu);
	u32 microcode = 0;

	if (!id)
		return tv_cpus_add_unknown(cpus, cpu, TV_SLOT_UNREAD, err);
	if (state >= TV_SLOT_FIRST_TYPE) {
		const struct tv_cpu_id *other = &told->types[state - TV_SLOT_FIRST_TYPE].id;

		microcode = told->slots[cpu].microcode;
		if (id->arch == TV_ARCH_PPC && other->arch == TV_ARCH_PPC)
			id->ppc.architected_pvr = other->ppc.architected_pvr;
	}
	return tv_cpus_add(cpus, cpu, id, microcode, err);
}

/* Gives @state to the CPUs in a sysfs list that have none yet. Containers may hide the lists. */
static int add_listed(struct tv_cpus *cpus, const char *path, enum tv_slot_state state,
		      struct tv_error *err)
{
	struct tv_cpu_mask listed;
	struct tv_text list;
	int ret = 0;

	if (tv_text_load(&list, path, CPU_LIST_LIMIT, err))
		return 0;
	tv_cpu_mask_parse(&listed, list.next);
	tv_text_free(&list);
	tv_for_each_cpu(cpu, &listed) {
		if (!ret && tv_cpu_state(cpus, cpu) == TV_SLOT_ABSENT)
			ret = tv_cpus_add_unknown(cpus, cpu, state, err);
	}
	return ret;
}

static int visit_cpus(struct tv_cpus *cpus, struct tv_error *err)
{
	struct tv_cpu_id first_id, other_id, *first;
	struct tv_cpus told = {};
	struct tv_cpu_mask allowed;
	unsigned int first_cpu;
	int ret = 0;

	/* Asking for every CPU yields those that are online and in the cpuset. */
	memset(&allowed, 0xff, sizeof(allowed));
	if (sched_setaffinity(0, sizeof(allowed), allowed.sets) ||
	    sched_getaffinity(0, sizeof(allowed), allowed.sets))
		return tv_fail(
			err,
			"cannot move between CPUs: %m; 'tracevet cpu --from /proc/cpuinfo' does not need to");
#ifndef __aarch64__
	tv_cpus_load(&told, "/proc/cpuinfo", err);
#endif
	/* A move wakes an idle CPU, which takes longer than all else, so this one goes first. */
	first_cpu = sched_getcpu();
	first = identify_on(first_cpu, &first_id);
	tv_for_each_cpu(cpu, &allowed) {
		struct tv_cpu_id *id = cpu == first_cpu ? first : identify_on(cpu, &other_id);

		ret = ret ?: add_cpu(cpus, cpu, id, &told, err);
	}
	tv_cpus_free(&told);
	return ret;
}

int tv_cpus_probe(struct tv_cpus *cpus, struct tv_error *err)
{
	struct tv_cpu_mask before;
	int ret;

	*cpus = (struct tv_cpus){ .source = TV_CPU_LIVE };
	if (sched_getaffinity(0, sizeof(before), before.sets))
		return tv_fail(err, "sched_getaffinity: %m");
	ret = visit_cpus(cpus, err);
	sched_setaffinity(0, sizeof(before), before.sets);

	if (ret || add_listed(cpus, SYSFS_CPU_DIR "online", TV_SLOT_UNREAD, err) ||
	    add_listed(cpus, SYSFS_CPU_DIR "present", TV_SLOT_OFFLINE, err) ||
	    tv_cpus_finish(cpus, err)) {
		tv_cpus_free(cpus);
		return -1;
	}
	return 0;
}

int tv_cpus_live(struct tv_cpus *cpus, struct tv_error *err)
{
	static const char path[] = TV_DEBUGFS_DIR "/" TV_CPUS_FILE;

	if (faccessat(AT_FDCWD, path, R_OK, AT_EACCESS) || tv_cpus_load(cpus, path, err))
		return tv_cpus_probe(cpus, err);
	cpus->source = TV_CPU_MODULE;
	return 0;
}
