// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <sys/param.h>

#include "lib/doctor/lock_limits.h"
#include "lib/host/memory.h"

/* A sysctl that gives every plain perf record on the host a larger ring does too much harm. */
#define MOST_ADVISED_RING (64 << 20)

static u64 mlock_of(const struct tv_host *host)
{
	return tv_kib_to_bytes(host->memory.mlock_kb);
}

static u64 memlock_of(const struct tv_host *host)
{
	const u64 bytes = tv_kib_to_bytes(host->memory.memlock_kb);

	return bytes - bytes % host->memory.page_size;
}

/* What a recorder could lock with a sysctl of @mlock while others hold @taken of the allowance. */
static u64 lockable(const struct tv_host *host, u64 mlock, u64 taken)
{
	const u64 allowance = tv_allowance(host, mlock);

	return allowance - MIN(allowance, taken) + memlock_of(host);
}

static u64 lockable_now(const struct tv_host *host)
{
	return lockable(host, mlock_of(host), tv_kib_to_bytes(host->memory.taken_kb));
}

/* The largest AUX buffer beside the trial's ring of two pages, when @total can be locked. */
static u64 aux_alone_within(const struct tv_host *host, u64 total)
{
	return tv_buffer_within(host, total - MIN(total, 2ULL * host->memory.page_size));
}

static u64 aux_alone_by_limits(const struct tv_host *host)
{
	return tv_locks_freely(host) ? (u64)TV_UNLIMITED :
				       aux_alone_within(host, lockable_now(host));
}

bool tv_is_held_back(const struct tv_host *host)
{
	const u64 mapped = host->memory.aux_mapped;

	if (mapped)
		return mapped < MIN(aux_alone_by_limits(host), tv_trial_size(host));
	for (unsigned int i = 0; i < host->nr_traces; i++) {
		if (host->traces[i].map_errno == EPERM)
			return aux_alone_by_limits(host);
	}
	return false;
}

/* Other recorders can take the allowance, but none of this process's RLIMIT_MEMLOCK. */
static bool is_held_back_by_others(const struct tv_host *host)
{
	return !tv_locks_freely(host) && tv_is_held_back(host) &&
	       (!host->memory.aux_mapped ||
		aux_alone_within(host, memlock_of(host)) <= (u64)host->memory.aux_mapped);
}

void tv_size_buffers(struct tv_diagnosis *d)
{
	const struct tv_host *host = d->host;
	const u64 least = MAX(TV_LEAST_AUX, host->memory.page_size);

	d->aux_largest =
		tv_is_held_back(host) ? (u64)host->memory.aux_mapped : aux_alone_by_limits(host);
	d->aux_per_cpu = d->aux_largest;
	if (!tv_locks_freely(host))
		d->aux_per_cpu =
			MIN((u64)d->aux_largest, tv_perf_aux_within(host, lockable_now(host)));
	if (d->aux_needed)
		d->sizes = (struct tv_perf_sizes){ TV_PERF_RING_SIZE, MAX(d->aux_needed, least) };
	else
		d->sizes = tv_perf_defaults(host, mlock_of(host));
}

bool tv_exceeds_lock_limit(const struct tv_diagnosis *d)
{
	const struct tv_host *host = d->host;

	if (d->sizes.aux > (u64)d->aux_largest && is_held_back_by_others(host))
		return true;
	return !tv_locks_freely(host) && tv_perf_total(host, d->sizes) > lockable_now(host);
}

/* The most that the job locks with a sysctl of @mlock: it may leave the ring's size to perf. */
static u64 most_needed(const struct tv_diagnosis *d, u64 mlock)
{
	const struct tv_perf_sizes given = {
		.ring = MAX(d->sizes.ring, tv_perf_ring_of(d->host, mlock)),
		.aux = d->sizes.aux,
	};

	return tv_perf_total(d->host, d->aux_needed ? given : tv_perf_defaults(d->host, mlock));
}

/* It counts on none of the allowance, which other recorders may take. */
u64 tv_memlock_needed(const struct tv_diagnosis *d)
{
	return most_needed(d, mlock_of(d->host));
}

/*
 * perf's ring grows with the sysctl and uses up the gain, but only in powers of two. So the sysctl
 * is raised until what it has beyond the ring holds the rest.
 */
u64 tv_mlock_needed(const struct tv_diagnosis *d)
{
	const struct tv_host *host = d->host;
	const u64 page = host->memory.page_size;
	const u64 taken = is_held_back_by_others(host) ? tv_allowance(host, mlock_of(host)) :
							 tv_kib_to_bytes(host->memory.taken_kb);
	u64 mlock = MAX(mlock_of(host) + page, tv_default_mlock(host));

	while (tv_perf_ring_of(host, mlock) <= MOST_ADVISED_RING) {
		const u64 needed = most_needed(d, mlock), have = lockable(host, mlock, taken);

		if (needed <= have)
			return mlock;
		mlock += roundup(howmany(needed - have, host->system.nr_cpus), page);
	}
	return 0;
}
