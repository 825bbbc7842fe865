// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The cpus file. Hotplug callbacks write the identities, so the hotplug lock protects them. */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/percpu.h>
#include <linux/seq_file.h>

#include <tracevet/cpu_record.h>

#include "cpus.h"

struct identity {
	struct tv_cpu_id id;
	bool valid;
};

static DEFINE_PER_CPU(struct identity, identities);
static enum cpuhp_state hotplug_state;

/* Runs in @cpu's own hotplug thread. The socket may hold another chip than it did before. */
static int cpu_came_online(unsigned int cpu)
{
	struct identity *identity = per_cpu_ptr(&identities, cpu);

	memset(identity, 0, sizeof(*identity));
	tv_cpu_read(&identity->id);
	identity->valid = true;
	return 0;
}

static int cpu_goes_offline(unsigned int cpu)
{
	per_cpu_ptr(&identities, cpu)->valid = false;
	return 0;
}

int tv_cpus_show(struct seq_file *seq, void *unused)
{
	unsigned int cpu, nr_records = 0;

	seq_printf(seq, TV_HEADER_FMT "\n", TV_CPUS_FILE, TV_FORMAT_VERSION);
	cpus_read_lock();
	for_each_present_cpu(cpu) {
		const struct identity *identity = per_cpu_ptr(&identities, cpu);

		/* seq_file starts again with a larger buffer. */
		if (seq_has_overflowed(seq))
			break;
		if (identity->valid)
			tv_cpu_show(seq, cpu, &identity->id);
		else
			tv_print_cpu_state(seq, cpu, TV_CPU_OFFLINE);
		nr_records++;
	}
	cpus_read_unlock();
	seq_printf(seq, TV_TRAILER_FMT, TV_CPUS_FILE, nr_records);
	return 0;
}

int tv_cpus_init(void)
{
	const int state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "tracevet/cpus:online",
					    cpu_came_online, cpu_goes_offline);

	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

void tv_cpus_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
}
