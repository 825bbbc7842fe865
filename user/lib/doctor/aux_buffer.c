// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Whether perf can map its buffers as this user, and what holds them down. */
#include "lib/doctor/check.h"
#include "lib/doctor/lock_limits.h"
#include "lib/host/memory.h"

#define MOST_AUX_PAGES (1 << 19) /* with 4 KiB pages, their list must fit one allocation */

static void say_size(struct tv_check *check, u64 bytes)
{
	unsigned int unit = 0;

	for (bytes >>= 10; bytes && bytes % 1024 == 0 && unit < 3; bytes >>= 10)
		unit++;
	tv_check_say(check, "%llu %ciB", bytes, "KMGT"[unit]);
}

static void advise_on_sizes(struct tv_check *check, const struct tv_diagnosis *d)
{
	const struct tv_perf_sizes smaller = { TV_PERF_RING_SIZE, d->aux_per_cpu };

	if (d->aux_needed)
		tv_check_advise(check,
				"Give perf both sizes, as in 'perf record -m %s', or it sizes its "
				"data ring to fill the allowance. ",
				tv_mmap_pages(d->sizes).text);
	else if (smaller.aux >= TV_LEAST_AUX)
		tv_check_advise(check, "'perf record -m %s' fits the present limits. ",
				tv_mmap_pages(smaller).text);
}

void tv_fail_locked_memory(struct tv_check *check, const struct tv_diagnosis *d)
{
	const struct tv_host *host = d->host;
	const u64 mlock = tv_mlock_needed(d), memlock = tv_memlock_needed(d);

	tv_check_say(check,
		     " The locked memory limit is kernel.perf_event_mlock_kb (%lld KiB for each "
		     "CPU, shared by the user's recorders) plus RLIMIT_MEMLOCK (%lld KiB).",
		     host->memory.mlock_kb, host->memory.memlock_kb);
	if (mlock)
		tv_check_fail(check, "locked_memory", "",
			      "Every user can then pin that much memory for each CPU, and every "
			      "perf record without -m takes a data ring of half that or more.",
			      "sudo sysctl kernel.perf_event_mlock_kb=%llu", mlock >> 10);
	else
		tv_check_fail(check, "locked_memory", "",
			      "Each process started from this shell can then pin that much memory.",
			      "sudo prlimit --pid $$ --memlock=%llu", memlock);
	advise_on_sizes(check, d);
	tv_check_advise(check, "Raise the job's 'ulimit -l' to %llu%s:", memlock >> 10,
			mlock ? ", or raise the allowance" : "; for this shell");
}

/* perf's buffers are not charged to a cgroup. */
void tv_fail_no_memory(struct tv_check *check)
{
	tv_check_fail(check, "no_memory",
		      "Give perf smaller buffers with -m, or free some of the host's memory. This "
		      "shows how much is available:",
		      NULL, "free -h");
}

static void say_limits(struct tv_check *check, const struct tv_diagnosis *d)
{
	const struct tv_host *host = d->host;

	if (d->aux_largest == TV_UNLIMITED) {
		tv_check_say(check, "Only free memory limits this user's AUX buffers");
	} else {
		tv_check_say(check, "The largest AUX buffer that this user can map is ");
		say_size(check, d->aux_largest);
		tv_check_say(check, " for one thread, or ");
		say_size(check, d->aux_per_cpu);
		tv_check_say(check, " for each of %lld CPUs", host->system.nr_cpus);
	}
	if (tv_is_held_back(host)) {
		tv_check_say(check, "; other recorders or a lack of memory keep it below the "
				    "limits.");
	} else if (host->memory.aux_mapped) {
		tv_check_say(check, "; one of ");
		say_size(check, host->memory.aux_mapped);
		tv_check_say(check, " was mapped.");
	} else {
		tv_check_say(check, ", going by the limits; none was mapped.");
	}
	if (host->memory.taken_kb)
		tv_check_say(check, " This user's other recorders hold %lld KiB of the allowance.",
			     host->memory.taken_kb);
}

static void fail_no_ring(struct tv_check *check, const struct tv_diagnosis *d)
{
	tv_check_say(check,
		     " perf sizes its data ring from kernel.perf_event_mlock_kb, and %lld KiB "
		     "leaves it none.",
		     d->host->memory.mlock_kb);
	tv_check_fail(
		check, "locked_memory", "Give perf its sizes with -m, or restore the default:",
		"Every user can then pin that much memory for each CPU.",
		"sudo sysctl kernel.perf_event_mlock_kb=%llu", tv_default_mlock(d->host) >> 10);
}

static void judge_sizes(struct tv_check *check, const struct tv_diagnosis *d)
{
	const struct tv_host *host = d->host;
	const u64 total = tv_perf_total(host, d->sizes);

	tv_check_say(check, " %s -m %s, locks %.1f MiB in all.",
		     d->aux_needed ? "The job, with" : "perf's default for this user,",
		     tv_mmap_pages(d->sizes).text, total / 1048576.0);
	if (host->memory.page_size == 4096 && d->sizes.aux / 4096 > MOST_AUX_PAGES) {
		tv_check_say(check, " The kernel makes no AUX buffer above 2 GiB.");
		tv_fail_no_memory(check);
	} else if (host->memory.available_kb &&
		   total > tv_kib_to_bytes(host->memory.available_kb)) {
		tv_check_say(check, " Only %lld MiB of memory are available.",
			     host->memory.available_kb >> 10);
		tv_fail_no_memory(check);
	} else if (tv_exceeds_lock_limit(d)) {
		tv_fail_locked_memory(check, d);
	} else if (d->sizes.aux > (u64)d->aux_largest) {
		tv_fail_no_memory(check);
	}
}

void tv_check_aux_buffer(struct tv_diagnosis *d)
{
	struct tv_check *check = tv_check_add(d, "aux_buffer");

	say_limits(check, d);
	if (d->sizes.ring)
		judge_sizes(check, d);
	else
		fail_no_ring(check, d);
	if (check->cause)
		d->can_trace = false;
}
