/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* perf events for guest programs, which exit on any failure. */
#ifndef TESTS_GUEST_EVENTS_H
#define TESTS_GUEST_EVENTS_H

#include <err.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <tracevet/types.h>

/* Opens a disabled event on the calling thread. */
static inline int try_open(struct perf_event_attr attr, int cpu)
{
	attr.size = sizeof(attr);
	attr.disabled = 1;
	attr.read_format = PERF_FORMAT_LOST;
	return (int)syscall(SYS_perf_event_open, &attr, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static inline int open_event(struct perf_event_attr attr, int cpu)
{
	const int fd = try_open(attr, cpu);

	if (fd < 0)
		err(2, "perf_event_open");
	return fd;
}

/* A sample of 40 bytes at every page fault. */
static inline struct perf_event_attr fault_event(bool inherit)
{
	return (struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_PAGE_FAULTS,
		.sample_period = 1,
		.sample_type =
			PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR,
		.exclude_kernel = 1,
		.inherit = inherit,
	};
}

/* Opening it fails with ENOENT. */
static inline struct perf_event_attr unknown_event(void)
{
	return (struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
					 .config = 0xdead,
					 .exclude_kernel = 1 };
}

static inline struct perf_event_attr trace_event(const char *pmu)
{
	char path[256], text[16];
	FILE *file;

	snprintf(path, sizeof(path), "/sys/bus/event_source/devices/%s/type", pmu);
	file = fopen(path, "re");
	if (!file || !fgets(text, sizeof(text), file))
		err(2, "%s", path);
	fclose(file);
	return (struct perf_event_attr){ .type = strtoul(text, NULL, 10), .exclude_kernel = 1 };
}

static inline void *map_pages_as(int fd, size_t pages, u64 offset, bool writable)
{
	void *base = mmap(NULL, pages * getpagesize(), PROT_READ | (writable ? PROT_WRITE : 0),
			  fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, fd, (off_t)offset);

	if (base == MAP_FAILED)
		err(2, "mmap");
	return base;
}

static inline void *map_pages(int fd, size_t pages, u64 offset)
{
	return map_pages_as(fd, pages, offset, true);
}

/* A roomy ring, and an AUX buffer, which is for snapshots unless it is @writable. */
static inline struct perf_event_mmap_page *map_trace(int fd, size_t aux_pages, bool writable)
{
	struct perf_event_mmap_page *ring = map_pages(fd, 1 + 64, 0);

	ring->aux_offset = ring->data_offset + ring->data_size;
	ring->aux_size = aux_pages * getpagesize();
	map_pages_as(fd, aux_pages, ring->aux_offset, writable);
	return ring;
}

#endif
