// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Prints the least CPU time, in nanoseconds, that each hooked path took in many tries. Under QEMU's
 * -icount shift=0 a nanosecond is an instruction.
 */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <time.h>

#include "events.h"

#define TRIES 200

static u64 now(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &ts);
	return ts.tv_sec * 1000000000ULL + ts.tv_nsec;
}

static void keep_least(u64 *least, u64 start)
{
	const u64 took = now() - start;

	if (!*least || took < *least)
		*least = took;
}

static void time_samples(void)
{
	const int fd = open_event(fault_event(false), -1);
	struct perf_event_mmap_page *ring = map_pages(fd, 1 + 64, 0);
	char *page = map_pages(-1, 1, 0);
	u64 least = 0;

	ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	for (int i = 0; i < TRIES; i++) {
		const u64 start = now();

		*(volatile char *)page = 1;
		keep_least(&least, start);
		madvise(page, getpagesize(), MADV_DONTNEED);
	}
	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
	if (ring->data_head < TRIES * 40)
		errx(2, "the faults were not sampled");
	printf("sample=%llu\n", least);
}

static void time_event_life(void)
{
	u64 failed = 0, opened = 0, mapped = 0, closed = 0;

	for (int i = 0; i < TRIES; i++) {
		u64 start = now();
		void *ring;
		int fd;

		try_open(unknown_event(), -1);
		keep_least(&failed, start);
		start = now();
		fd = open_event(fault_event(false), -1);
		keep_least(&opened, start);
		start = now();
		ring = map_pages(fd, 2, 0);
		keep_least(&mapped, start);
		munmap(ring, 2 * getpagesize());
		start = now();
		close(fd);
		keep_least(&closed, start);
	}
	printf("failed_open=%llu\nopen=%llu\nmmap=%llu\nclose=%llu\n", failed, opened, mapped,
	       closed);
}

/* The test PMU writes one record as it stops. */
static void time_aux_records(void)
{
	const int fd = open_event(trace_event("intel_pt"), -1);
	struct perf_event_mmap_page *ring = map_trace(fd, 1, true);
	u64 least = 0;

	for (int i = 0; i < TRIES; i++) {
		u64 start;

		ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
		start = now();
		ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
		keep_least(&least, start);
		ring->aux_tail = ring->aux_head;
	}
	printf("aux_record=%llu\n", least);
}

static void time_ftrace(void)
{
	u64 written = 0, closed = 0;

	for (int i = 0; i < TRIES; i++) {
		const int fd = open("/sys/kernel/tracing/trace_marker", O_WRONLY);
		u64 start = now();

		if (write(fd, "x", 1) != 1)
			err(2, "trace_marker");
		keep_least(&written, start);
		start = now();
		close(fd);
		keep_least(&closed, start);
	}
	printf("ftrace_event=%llu\nfile_close=%llu\n", written, closed);
}

int main(void)
{
	time_samples();
	time_event_life();
	time_aux_records();
	time_ftrace();
	return 0;
}
