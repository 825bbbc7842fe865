/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Sets of this machine's CPUs, and moving the calling thread between CPUs. */
#ifndef TV_CPU_MASK_H
#define TV_CPU_MASK_H

#include <sched.h>

#include <tracevet/types.h>

/* The most that Linux can be built for. */
#define TV_KERNEL_MAX_CPUS 8192

struct tv_cpu_mask {
	cpu_set_t sets[TV_KERNEL_MAX_CPUS / CPU_SETSIZE];
};

/* Takes as much of a @list like "0-3,8" as is well formed. */
void tv_cpu_mask_parse(struct tv_cpu_mask *mask, const char *list);

static inline bool tv_cpu_mask_has(const struct tv_cpu_mask *mask, unsigned int cpu)
{
	return CPU_ISSET_S(cpu, sizeof(*mask), mask->sets);
}

/* @cpu, which this declares, visits each CPU of @mask. */
#define tv_for_each_cpu(cpu, mask)                                       \
	for (unsigned int(cpu) = 0; (cpu) < TV_KERNEL_MAX_CPUS; (cpu)++) \
		if (tv_cpu_mask_has(mask, cpu))

/* Pins the calling thread. Fails for a CPU that is offline or outside its cpuset. */
bool tv_move_to_cpu(unsigned int cpu);

#endif
