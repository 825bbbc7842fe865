/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the guests' own recorders share. */
#ifndef TESTS_GUEST_RECORDER_H
#define TESTS_GUEST_RECORDER_H

#include <sys/ioctl.h>
#include <time.h>

#include "events.h"

#define PATIENCE_S 300 /* as in assert.bash */

/* What the records said. */
struct seen {
	u64 throttle, lost_samples;
	u64 aux_records, aux_bytes, aux_truncated, aux_partial, aux_collision;
};

static inline u64 lost_by(const int *fds, unsigned int n)
{
	u64 total = 0, values[2];

	while (n--) {
		if (read(fds[n], values, sizeof(values)) != sizeof(values))
			err(2, "read");
		total += values[1];
	}
	return total;
}

static inline void shell(const char *command)
{
	if (command && system(command))
		errx(2, "failed: %s", command);
}

static inline void fault(unsigned int times)
{
	char *page = map_pages(-1, 1, 0);

	while (times--) {
		*(volatile char *)page = 1;
		madvise(page, getpagesize(), MADV_DONTNEED);
	}
	munmap(page, getpagesize());
}

static inline void drain(struct perf_event_mmap_page *ring, struct seen *seen)
{
	const u64 head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
	const u64 *words = (const u64 *)((const char *)ring + ring->data_offset);
	u64 tail = ring->data_tail;

	while (tail < head) {
		struct perf_event_header header;
		u64 word[4];

		for (size_t i = 0; i < ARRAY_SIZE(word); i++)
			word[i] = words[(tail / 8 + i) % (ring->data_size / 8)];
		memcpy(&header, word, sizeof(header));
		seen->throttle += header.type == PERF_RECORD_THROTTLE;
		seen->lost_samples += header.type == PERF_RECORD_LOST_SAMPLES ? word[1] : 0;
		if (header.type == PERF_RECORD_AUX) {
			seen->aux_records++;
			seen->aux_bytes += word[2];
			seen->aux_truncated += !!(word[3] & PERF_AUX_FLAG_TRUNCATED);
			seen->aux_partial += !!(word[3] & PERF_AUX_FLAG_PARTIAL);
			seen->aux_collision += !!(word[3] & PERF_AUX_FLAG_COLLISION);
		}
		tail += header.size;
	}
	__atomic_store_n(&ring->data_tail, tail, __ATOMIC_RELEASE);
}

/* Runs the event until *@count reaches @goal. */
static inline void record_until(int fd, struct perf_event_mmap_page *ring, struct seen *seen,
				const u64 *count, u64 goal)
{
	const time_t deadline = time(NULL) + PATIENCE_S;
	const u64 head = ring->data_head;

	ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	while (*count < goal) {
		if (time(NULL) > deadline)
			errx(2, "the loss did not come, in %llu bytes of records",
			     ring->data_head - head);
		drain(ring, seen);
		lost_by(&fd, 1); /* so that a kprobe on vfs_read() is busy on this CPU */
	}
	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
	drain(ring, seen);
}

#endif
