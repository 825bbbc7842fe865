// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/base/sysfs.h"
#include "lib/host/memory.h"
#include "lib/host/trials.h"

#define MAX_KIB (1ULL << 36)
#define MAX_RINGS 32 /* halving from the trial's size reaches one page in fewer */

struct ring {
	void *map;
	size_t size;
};

u64 tv_kib_to_bytes(s64 kib)
{
	return MIN((u64)kib, MAX_KIB) << 10;
}

u64 tv_default_mlock(const struct tv_host *host)
{
	return (512 << 10) + host->memory.page_size;
}

bool tv_locks_freely(const struct tv_host *host)
{
	return host->memory.memlock_kb == TV_UNLIMITED || host->access.cap_ipc_lock ||
	       host->access.paranoid < 0;
}

u64 tv_allowance(const struct tv_host *host, u64 mlock)
{
	return (mlock - mlock % host->memory.page_size) * host->system.nr_cpus;
}

u64 tv_trial_size(const struct tv_host *host)
{
	return tv_locks_freely(host) ? 4 << 20 : 64 << 20;
}

u64 tv_buffer_within(const struct tv_host *host, u64 bytes)
{
	return bytes < (u64)host->memory.page_size ? 0 : 1ULL << (63 - __builtin_clzll(bytes));
}

/* The mapping keeps its event alive. Returns an errno. */
static int map_ring(struct ring *ring, size_t size)
{
	const int fd = tv_open_dummy_event();
	int error;

	if (fd < 0)
		return -fd;
	ring->map = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	ring->size = size;
	error = ring->map == MAP_FAILED ? errno : 0;
	close(fd);
	return error;
}

/*
 * Maps ever smaller rings until they add up to @wanted. Returns their sum if the limits refused
 * even one more page before that, and otherwise -1.
 */
static s64 map_until_refused(const struct tv_host *host, u64 wanted)
{
	const u64 page = host->memory.page_size;
	struct ring rings[MAX_RINGS] = {};
	unsigned int nr_rings = 0;
	u64 data = wanted, sum = 0;
	int error = 0;

	while (sum < wanted && nr_rings < MAX_RINGS) {
		data = tv_buffer_within(host, MIN(data, wanted - sum - page));
		error = map_ring(&rings[nr_rings], page + data);
		if (!error)
			sum += rings[nr_rings++].size;
		else if (error == EPERM && data)
			data /= 2;
		else
			break;
	}
	for (unsigned int i = 0; i < nr_rings; i++)
		munmap(rings[i].map, rings[i].size);
	return error == EPERM ? (s64)sum : -1;
}

/* Nothing shows what is left of the allowance, but with an RLIMIT_MEMLOCK of 0 only that maps. */
void tv_host_try_allowance(struct tv_host *host)
{
	const u64 allowance = tv_allowance(host, tv_kib_to_bytes(host->memory.mlock_kb));
	struct rlimit limit;
	s64 left;

	if (!tv_host_may_open(host) || tv_locks_freely(host) || getrlimit(RLIMIT_MEMLOCK, &limit) ||
	    setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ .rlim_max = limit.rlim_max }))
		return;
	left = map_until_refused(host, MIN(allowance, tv_trial_size(host)));
	setrlimit(RLIMIT_MEMLOCK, &limit);
	if (left >= 0)
		host->memory.taken_kb = (allowance - left) >> 10;
}

static s64 meminfo_kb(const char *meminfo, const char *key)
{
	const char *line = strstr(meminfo, key);

	return line ? strtoll(line + strlen(key), NULL, 10) : 0;
}

void tv_host_read_memory(struct tv_host *host)
{
	struct tv_host_memory *memory = &host->memory;
	struct rlimit limit;
	char meminfo[4096];

	memory->page_size = getpagesize();
	getrlimit(RLIMIT_MEMLOCK, &limit);
	memory->memlock_kb = limit.rlim_cur >> 60 ? TV_UNLIMITED : (s64)(limit.rlim_cur >> 10);
	memory->mlock_kb = tv_sysfs_number("/proc/sys/kernel/perf_event_mlock_kb",
					   tv_default_mlock(host) >> 10);
	memory->mlock_kb = MAX(memory->mlock_kb, TV_UNLIMITED);
	tv_sysfs_read(meminfo, sizeof(meminfo), "/proc/meminfo");
	memory->available_kb =
		meminfo_kb(meminfo, "MemAvailable:") + meminfo_kb(meminfo, "SwapFree:");
}
