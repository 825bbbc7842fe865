// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <limits.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "lib/job/mappings.h"

#define SMALLEST_RING (32 << 10)
#define LARGEST_RING (256 << 10)
#define ROOTS_SHARE (16 << 20) /* for all rings together */

struct ring {
	struct perf_event_mmap_page *page;
	u64 full_at; /* its head when it was last too full to be sure of another record */
};

/* Each is followed by its time. */
union record {
	struct perf_event_header header;
	struct {
		struct perf_event_header header;
		u32 pid, tid;
		u64 address, size, offset;
		u32 major, minor;
		u64 inode, generation;
		u32 protection, flags;
		char path[PATH_MAX + 16];
	} mmap;
	struct {
		struct perf_event_header header;
		u32 pid, tid;
		char name[TV_PROC_NAME_SIZE];
	} comm;
	struct {
		struct perf_event_header header;
		u32 pid, parent, tid;
	} task;
};

static struct perf_event_mmap_page *open_ring(int cpu, size_t size, int epoll)
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		.inherit = 1,
		.exclude_kernel = 1,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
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

/*
 * Returns the bytes to map for each ring, or 0 if there is no room. What we take of a user's
 * allowance for perf buffers, a recorder in the job takes from the limit on locked memory.
 */
static size_t ring_size(size_t nr_cpus)
{
	const size_t page = getpagesize();
	struct rlimit locked = { 0 };
	size_t bytes = LARGEST_RING;
	u64 share;

	getrlimit(RLIMIT_MEMLOCK, &locked);
	share = geteuid() ? MIN(locked.rlim_cur / 16, ROOTS_SHARE) : ROOTS_SHARE;
	while (bytes > MAX(page, SMALLEST_RING) && nr_cpus * bytes > share)
		bytes /= 2;
	return !geteuid() || nr_cpus * (page + bytes) <= locked.rlim_cur / 2 ? page + bytes : 0;
}

int tv_mappings_open(struct tv_mappings *mappings, int epoll, struct tv_error *err)
{
	const size_t nr_cpus = sysconf(_SC_NPROCESSORS_CONF), size = ring_size(nr_cpus);

	if (!size)
		return tv_fail(err, "the limit on locked memory leaves no room");
	mappings->rings = calloc(nr_cpus, sizeof(*mappings->rings));
	if (!mappings->rings)
		return tv_fail(err, "%m");
	for (size_t cpu = 0; cpu < nr_cpus; cpu++) {
		mappings->rings[cpu].page = open_ring(cpu, size, epoll);
		if (!mappings->rings[cpu].page)
			return tv_fail(err, "perf_event_open: %m");
	}
	/* All or none: what some CPUs alone tell of a process would mislead. */
	mappings->nr_rings = nr_cpus;
	return 0;
}

static u64 head_of(const struct ring *ring)
{
	return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

/* Copies what lies @offset bytes after the ring's tail, and may wrap. */
static void peek(const struct ring *ring, size_t offset, void *to, size_t size)
{
	const struct perf_event_mmap_page *page = ring->page;
	const char *data = (const char *)page + page->data_offset;
	const size_t start = (page->data_tail + offset) % page->data_size;
	const size_t first = MIN(size, page->data_size - start);

	memcpy(to, data + start, first);
	memcpy((char *)to + first, data, size - first);
}

static u16 next_size(const struct ring *ring)
{
	struct perf_event_header header;

	peek(ring, 0, &header, sizeof(header));
	return header.size;
}

static struct ring *find_oldest(const struct tv_mappings *mappings)
{
	struct ring *oldest = NULL;
	u64 least = 0, time;

	for (size_t cpu = 0; cpu < mappings->nr_rings; cpu++) {
		struct ring *ring = &mappings->rings[cpu];

		if (head_of(ring) == ring->page->data_tail)
			continue;
		peek(ring, next_size(ring) - sizeof(time), &time, sizeof(time));
		if (!oldest || time < least) {
			oldest = ring;
			least = time;
		}
	}
	return oldest;
}

/* Once a record can be seen, so can all that led to it, but perhaps in a ring that we had passed. */
static struct ring *next_ring(const struct tv_mappings *mappings)
{
	struct ring *ring = NULL, *again;

	while ((again = find_oldest(mappings)) != ring)
		ring = again;
	return ring;
}

static void take_record(struct ring *ring, union record *record)
{
	const u64 tail = ring->page->data_tail;
	const u16 size = next_size(ring);
	u64 head;

	peek(ring, 0, record, MIN(size, sizeof(*record)));
	__atomic_store_n(&ring->page->data_tail, tail + size, __ATOMIC_SEQ_CST);
	head = head_of(ring);
	if (head - tail + sizeof(*record) > ring->page->data_size)
		ring->full_at = head;
}

static void tell(const union record *record, const struct tv_mapping_calls *calls, void *arg)
{
	const u32 type = record->header.type;

	if (type == PERF_RECORD_MMAP2)
		calls->mapped(arg, &(struct tv_mapping){ record->mmap.pid, record->mmap.address,
							 record->mmap.address + record->mmap.size,
							 record->mmap.inode, record->mmap.path });
	else if (type == PERF_RECORD_COMM && record->header.misc & PERF_RECORD_MISC_COMM_EXEC)
		calls->executed(arg, record->comm.pid, record->comm.name);
	else if (type == PERF_RECORD_FORK && record->task.pid == record->task.tid)
		calls->forked(arg, record->task.parent, record->task.pid);
	else if (type == PERF_RECORD_EXIT && record->task.pid == record->task.tid)
		calls->ended(arg, record->task.pid);
}

void tv_mappings_drain(struct tv_mappings *mappings, const struct tv_mapping_calls *calls,
		       void *arg)
{
	/* As much as the rings can hold, lest a job that keeps writing keep us here. */
	s64 left = mappings->nr_rings * LARGEST_RING;
	union record record;

	for (struct ring *ring; left > 0 && (ring = next_ring(mappings));
	     left -= record.header.size) {
		take_record(ring, &record);
		mappings->has_lost |= record.header.type == PERF_RECORD_LOST;
		tell(&record, calls, arg);
	}
}

/* The kernel tells of a loss only with the next record that fits, and none may have come. */
bool tv_mappings_are_incomplete(const struct tv_mappings *mappings)
{
	for (size_t cpu = 0; cpu < mappings->nr_rings; cpu++) {
		const struct ring *ring = &mappings->rings[cpu];

		if (ring->full_at && ring->full_at >= ring->page->data_tail)
			return true;
	}
	return mappings->has_lost;
}
