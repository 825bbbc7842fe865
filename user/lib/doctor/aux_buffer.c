// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* How large an AUX buffer this user can map, and what holds it down. */
#include "lib/doctor/check.h"

#define PERF_DEFAULT_AUX (128 << 10) /* for an unprivileged user */
#define PERF_DEFAULT_MLOCK_KB 516 /* holds perf's usual data ring */

static void say_size(struct tv_check *check, u64 bytes)
{
	unsigned int unit = 0;

	for (bytes >>= 10; bytes && bytes % 1024 == 0 && unit < 3; bytes >>= 10)
		unit++;
	tv_check_say(check, "%llu %ciB", bytes, "KMGT"[unit]);
}

void tv_fail_locked_memory(struct tv_check *check, const struct tv_diagnosis *d)
{
	const struct tv_host_memory *memory = &d->host->memory;
	const u64 needed_kb = (d->aux_needed ? d->aux_needed : PERF_DEFAULT_AUX) >> 10;

	tv_check_say(check,
		     " The locked memory limit is kernel.perf_event_mlock_kb (%lld KiB for each "
		     "CPU, shared by the user's recorders) plus RLIMIT_MEMLOCK (%lld KiB).",
		     memory->mlock_kb, memory->memlock_kb);
	/* What is set already may be taken by other recorders. */
	tv_check_fail(check, "locked_memory", "Raise 'ulimit -l' for the job, or the allowance:",
		      "Every user can then pin that much memory for each CPU.",
		      "sudo sysctl kernel.perf_event_mlock_kb=%llu",
		      needed_kb + (memory->mlock_kb > PERF_DEFAULT_MLOCK_KB ?
					   memory->mlock_kb :
					   PERF_DEFAULT_MLOCK_KB));
}

/* TV_UNLIMITED compares as the largest. */
static s64 smaller(u64 a, u64 b)
{
	return a < b ? a : b;
}

static void say_aux_sizes(struct tv_check *check, const struct tv_diagnosis *d, bool held_back)
{
	const s64 mapped = d->host->memory.aux_mapped;

	if (d->aux_largest == TV_UNLIMITED) {
		tv_check_say(check, "Only free memory limits this user's AUX buffers");
	} else {
		tv_check_say(check, "The largest AUX buffer that this user can map is ");
		say_size(check, d->aux_largest);
		tv_check_say(check, " for one thread, or ");
		say_size(check, d->aux_per_cpu);
		tv_check_say(check, " for each of %lld CPUs", d->host->system.nr_cpus);
	}
	if (held_back) {
		tv_check_say(check, "; other recorders or a lack of memory keep it below the "
				    "limits.");
	} else if (mapped) {
		tv_check_say(check, "; one of ");
		say_size(check, mapped);
		tv_check_say(check, " was mapped.");
	} else {
		tv_check_say(check, ", going by the limits; none was mapped.");
	}
}

void tv_check_aux_buffer(struct tv_diagnosis *d)
{
	const struct tv_host_memory *memory = &d->host->memory;
	const bool held_back =
		memory->aux_mapped &&
		memory->aux_mapped < smaller(memory->aux_alone, tv_aux_trial_size(memory));
	const u64 needed = d->aux_needed ? d->aux_needed : PERF_DEFAULT_AUX;
	struct tv_check *check = tv_check_add(d, "aux_buffer");

	d->aux_largest = held_back ? memory->aux_mapped : memory->aux_alone;
	d->aux_per_cpu = smaller(memory->aux_per_cpu, d->aux_largest);
	say_aux_sizes(check, d, held_back);
	if ((u64)d->aux_per_cpu >= needed)
		return;

	tv_check_say(check, d->aux_needed ? " The job needs " : " perf's default needs ");
	say_size(check, needed);
	tv_check_say(check, " for each CPU.");
	if (memory->aux_alone == TV_UNLIMITED)
		tv_fail_no_memory(check);
	else
		tv_fail_locked_memory(check, d);
	/* Unless the job's need is known, a smaller buffer or a single thread may do. */
	check->blocking = d->aux_needed;
	if (d->aux_needed)
		d->can_trace = false;
}

void tv_fail_no_memory(struct tv_check *check)
{
	tv_check_fail(check, "no_memory", "Free some memory, or raise the cgroup's limit:", NULL,
		      "free -h");
}
