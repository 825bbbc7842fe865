// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <limits.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cli/run/mappings.h"

#define RING_BYTES (32 << 10)

union record {
	struct perf_event_header header;
	struct {
		struct perf_event_header header;
		u32 pid, tid;
		u64 address, size, offset;
		char path[PATH_MAX + 8];
	} mmap;
	struct {
		struct perf_event_header header;
		u64 id, count;
	} lost;
	struct {
		struct perf_event_header header;
		u32 pid, parent;
	} fork;
};

static struct perf_event_mmap_page *open_ring(int cpu, size_t size, int epoll)
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.inherit = 1,
		.exclude_kernel = 1,
		.mmap = 1,
		.task = 1,
		.watermark = 1,
		.wakeup_watermark = 1,
	};
	const int fd = syscall(SYS_perf_event_open, &attr, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	struct epoll_event wakeup = { .events = EPOLLIN, .data.fd = -1 };
	void *ring;

	if (fd < 0)
		return NULL;
	ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (ring != MAP_FAILED)
		epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &wakeup);
	/* The mapping keeps the event, and with it its place in @epoll. */
	close(fd);
	return ring == MAP_FAILED ? NULL : ring;
}

/* What we take of the user's allowance for perf buffers, a recorder in the job takes from this. */
static bool can_spare(size_t bytes)
{
	struct rlimit locked;

	return !geteuid() || (!getrlimit(RLIMIT_MEMLOCK, &locked) && locked.rlim_cur / 2 >= bytes);
}

int mappings_open(struct mappings *mappings, int epoll, struct tv_error *err)
{
	const size_t size = getpagesize() + MAX(getpagesize(), RING_BYTES);
	const size_t nr_cpus = sysconf(_SC_NPROCESSORS_CONF);

	if (!can_spare(nr_cpus * size))
		return tv_fail(err, "the limit on locked memory leaves no room");
	mappings->rings = calloc(nr_cpus, sizeof(void *));
	for (size_t cpu = 0; cpu < nr_cpus; cpu++) {
		if (!mappings->rings || !(mappings->rings[cpu] = open_ring(cpu, size, epoll)))
			return tv_fail(err, "perf_event_open: %m");
		mappings->nr_rings++;
	}
	return 0;
}

/* Copies out the record at the ring's tail, which may wrap, and frees its room. */
static void take_record(struct perf_event_mmap_page *ring, union record *record)
{
	const char *data = (const char *)ring + ring->data_offset;
	const size_t start = ring->data_tail % ring->data_size;
	const u16 size = ((const struct perf_event_header *)(data + start))->size;
	const size_t kept = MIN(size, sizeof(*record)), first = MIN(kept, ring->data_size - start);

	memcpy(record, data + start, first);
	memcpy((char *)record + first, data, kept - first);
	__atomic_store_n(&ring->data_tail, ring->data_tail + size, __ATOMIC_RELEASE);
}

void mappings_drain(struct mappings *mappings, mapping_call *call, void *arg)
{
	union record record;

	for (size_t cpu = 0; cpu < mappings->nr_rings; cpu++) {
		struct perf_event_mmap_page *ring = mappings->rings[cpu];
		const u64 head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);

		while (ring->data_tail != head) {
			take_record(ring, &record);
			if (record.header.type == PERF_RECORD_LOST)
				mappings->lost += record.lost.count;
			else if (record.header.type == PERF_RECORD_MMAP &&
				 record.mmap.path[0] == '/')
				call(arg, record.mmap.pid, record.mmap.path);
			else if (record.header.type == PERF_RECORD_FORK &&
				 record.fork.pid != record.fork.parent)
				call(arg, record.fork.parent, NULL);
		}
	}
}
