// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "lib/cpu/mask.h"
#include "lib/cpu/reader.h"

void tv_cpu_mask_parse(struct tv_cpu_mask *mask, const char *list)
{
	*mask = (struct tv_cpu_mask){};
	for (u32 cpu, last; tv_take_number(&list, 10, &cpu); list += *list == ',') {
		last = cpu;
		if (*list == '-') {
			list++;
			tv_take_number(&list, 10, &last);
		}
		for (; cpu <= last && cpu < TV_KERNEL_MAX_CPUS; cpu++)
			CPU_SET_S(cpu, sizeof(*mask), mask->sets);
	}
}

bool tv_move_to_cpu(unsigned int cpu)
{
	struct tv_cpu_mask only = {};

	CPU_SET_S(cpu, sizeof(only), only.sets);
	return !sched_setaffinity(0, sizeof(only), only.sets);
}
