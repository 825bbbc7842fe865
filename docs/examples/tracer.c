// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A tracer that checks its own buffer. It traces itself with Intel PT, and exits 1 unless the
 * trace is whole.
 *
 *	cc -o tracer tracer.c $(pkg-config --cflags --libs tracevet)
 *	./tracer [PAGES]
 */
#include <err.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <libtracevet.h>

#define RING_PAGES 16

static int open_intel_pt(void)
{
	FILE *type = fopen("/sys/bus/event_source/devices/intel_pt/type", "r");
	struct perf_event_attr attr;

	memset(&attr, 0, sizeof(attr));
	if (!type || fscanf(type, "%u", &attr.type) != 1)
		errx(2, "this host has no Intel PT; 'tracevet doctor' says why");
	fclose(type);
	attr.size = sizeof(attr);
	attr.disabled = attr.exclude_kernel = 1;
	return syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
}

static void *map(int fd, size_t size, size_t offset)
{
	void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);

	if (start == MAP_FAILED)
		err(2, "cannot open or map the event");
	return start;
}

static uint64_t word_at(const struct perf_event_mmap_page *ring, uint64_t position)
{
	return *(const uint64_t *)((const char *)ring + ring->data_offset +
				   position % ring->data_size);
}

/* Each AUX record announces some bytes of the AUX buffer, which may wrap around its end. */
static void drain(struct perf_event_mmap_page *ring, const char *aux, struct tracevet_push *push)
{
	const uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
	struct perf_event_header header;

	for (uint64_t at = ring->data_tail; at < head; at += header.size) {
		const uint64_t first_word = word_at(ring, at), offset = word_at(ring, at + 8);
		const uint64_t size = word_at(ring, at + 16), flags = word_at(ring, at + 24);
		const uint64_t start = offset % ring->aux_size, room = ring->aux_size - start;
		const uint64_t part = size < room ? size : room;

		memcpy(&header, &first_word, sizeof(header));
		if (header.type == PERF_RECORD_LOST)
			errx(1, "AUX records were lost");
		if (header.type != PERF_RECORD_AUX)
			continue;
		/* A failure here also fails tracevet_push_end(). */
		tracevet_push_bytes(push, 0, aux + start, part, 0, NULL);
		tracevet_push_bytes(push, 0, aux, size - part, flags, NULL);
		__atomic_store_n(&ring->aux_tail, offset + size, __ATOMIC_RELEASE);
	}
	__atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
}

int main(int argc, char **argv)
{
	const size_t page = getpagesize(), ring_size = (1 + RING_PAGES) * page;
	const int fd = open_intel_pt();
	struct perf_event_mmap_page *ring = (struct perf_event_mmap_page *)map(fd, ring_size, 0);
	struct tracevet_error error;
	struct tracevet_push *push = tracevet_push_begin("pt", NULL, &error);
	const struct tracevet_cause *cause;
	struct tracevet_scan *scan;
	const char *aux;
	bool passed;

	if (!push)
		errx(2, "%s", error.message);
	ring->aux_offset = ring_size;
	ring->aux_size = (argc > 1 ? atoi(argv[1]) : 64) * page;
	aux = (const char *)map(fd, ring->aux_size, ring->aux_offset);
	for (int round = 0; round < 20; round++) {
		ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
		usleep(1000); /* the work that is traced */
		ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
		drain(ring, aux, push);
	}

	scan = tracevet_push_end(push, &error);
	if (!scan)
		errx(2, "%s", error.message);
	printf("%s: %llu bytes\n", tracevet_scan_verdict(scan),
	       (unsigned long long)tracevet_scan_summary(scan)->trace_bytes);
	for (size_t i = 0; (cause = tracevet_scan_cause(scan, i)); i++)
		printf("%s %llu: %s\n", cause->name, (unsigned long long)cause->count,
		       cause->meaning);
	passed = tracevet_scan_judge(scan, NULL, NULL) == TRACEVET_OK;
	tracevet_scan_free(scan);
	return !passed;
}
