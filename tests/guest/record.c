// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Recorders of other kinds than `lose`. Each prints what it saw itself, as name=value lines.
 *
 *	record trace PMU	keeps up with 20 AUX records, or waits a moment for a silent PMU
 *	record snapshot PMU	the same into a snapshot buffer
 *	record stall CMD CMD	leaves tracing off during one command, and on during the other
 *	record flight		page faults into an overwrite ring, some while it is paused
 *	record backward		the same into a ring that is written backwards but can fill
 *	record bpf PAGES	a BPF program sends 2,000 records to a perf buffer
 *	record counter		maps only the control page, as a program that reads a counter does
 */
#include <linux/bpf.h>
#include <sched.h>
#include <stdint.h>

#include "recorder.h"

#define NR_RECORDS 20
#define SILENCE_MS 200
#define NR_BPF_RECORDS 2000

static u64 now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000ULL + now.tv_nsec / 1000000;
}

static void trace(const char *pmu, bool snapshot)
{
	const int fd = open_event(trace_event(pmu), -1);
	struct perf_event_mmap_page *ring = map_trace(fd, 64, !snapshot);
	const u64 deadline = now_ms() + SILENCE_MS;
	struct seen seen = { 0 };

	while (seen.aux_records < NR_RECORDS && (seen.aux_records || now_ms() < deadline)) {
		ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
		usleep(1000);
		ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
		drain(ring, &seen);
		ring->aux_tail = ring->aux_head;
	}
	printf("aux_records=%llu\naux_bytes=%llu\naux_truncated=%llu\naux_collision=%llu\n",
	       seen.aux_records, seen.aux_bytes, seen.aux_truncated, seen.aux_collision);
}

/* The truncation and the enabling each lie between two readings of the clock. */
static void stall(const char *while_off, const char *while_on)
{
	const int fd = open_event(trace_event("intel_pt"), -1);
	struct perf_event_mmap_page *ring = map_trace(fd, 1, true);
	const u64 begun = now_ms();
	struct seen seen = { 0 };
	u64 stopped, least;

	record_until(fd, ring, &seen, &seen.aux_truncated, 1);
	stopped = now_ms();
	shell(while_off);
	ring->aux_tail = ring->aux_head;
	least = now_ms() - stopped;
	ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
	printf("least=%llu\nmost=%llu\n", least, now_ms() - begun);
	fflush(stdout);
	shell(while_on);
}

static void fly(bool can_fill)
{
	struct perf_event_attr attr = fault_event(false);
	const unsigned int ringful = getpagesize() / 40 + 100;
	int fd;

	attr.write_backward = 1;
	fd = open_event(attr, -1);
	map_pages_as(fd, 2, 0, can_fill);
	ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	fault(ringful);
	ioctl(fd, PERF_EVENT_IOC_PAUSE_OUTPUT, !can_fill);
	fault(50);
	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
	printf("%s=%llu\n", can_fill ? "lost_records" : "paused_records", lost_by(&fd, 1));
}

static int bpf(enum bpf_cmd command, const union bpf_attr *attr)
{
	const int ret = (int)syscall(SYS_bpf, command, attr, sizeof(*attr));

	if (ret < 0)
		err(2, "bpf command %d", command);
	return ret;
}

/* bpf_perf_event_output(ctx, map, 0, eight bytes of its stack, 8) */
static int load_sender(int map)
{
	const struct bpf_insn code[] = {
		{ BPF_ST | BPF_MEM | BPF_DW, BPF_REG_10, 0, -8, 0 },
		{ BPF_LD | BPF_DW, BPF_REG_2, BPF_PSEUDO_MAP_FD, 0, map },
		{},
		{ BPF_ALU64 | BPF_MOV, BPF_REG_3, 0, 0, 0 },
		{ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_4, BPF_REG_10, 0, 0 },
		{ BPF_ALU64 | BPF_ADD, BPF_REG_4, 0, 0, -8 },
		{ BPF_ALU64 | BPF_MOV, BPF_REG_5, 0, 0, 8 },
		{ BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_perf_event_output },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
	};
	union bpf_attr load;

	memset(&load, 0, sizeof(load));
	load.prog_type = BPF_PROG_TYPE_RAW_TRACEPOINT;
	load.insns = (uintptr_t)code;
	load.insn_cnt = ARRAY_SIZE(code);
	load.license = (uintptr_t) "GPL";
	return bpf(BPF_PROG_LOAD, &load);
}

static void send_from_bpf(size_t pages)
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_BPF_OUTPUT,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_RAW | PERF_SAMPLE_TIME | PERF_SAMPLE_TID,
		.read_format = PERF_FORMAT_LOST,
	};
	const int fd = (int)syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0), key = 0;
	static union bpf_attr create, run;
	static cpu_set_t first;
	union bpf_attr update;

	memset(&update, 0, sizeof(update));
	CPU_SET(0, &first);
	if (fd < 0 || sched_setaffinity(0, sizeof(first), &first))
		err(2, "an event on CPU 0");
	map_pages(fd, 1 + pages, 0);
	create.map_type = BPF_MAP_TYPE_PERF_EVENT_ARRAY;
	create.key_size = create.value_size = sizeof(int);
	create.max_entries = 1;
	update.map_fd = bpf(BPF_MAP_CREATE, &create);
	update.key = (uintptr_t)&key;
	update.value = (uintptr_t)&fd;
	bpf(BPF_MAP_UPDATE_ELEM, &update);
	run.test.prog_fd = load_sender((int)update.map_fd);
	for (int i = 0; i < NR_BPF_RECORDS; i++)
		bpf(BPF_PROG_TEST_RUN, &run);
	printf("lost_records=%llu\n", lost_by(&fd, 1));
}

int main(int argc, char **argv)
{
	const char *const mode = argc > 1 ? argv[1] : "";

	if (argc == 3 && (!strcmp(mode, "trace") || !strcmp(mode, "snapshot")))
		trace(argv[2], *mode == 's');
	else if (argc == 4 && !strcmp(mode, "stall"))
		stall(argv[2], argv[3]);
	else if (argc == 2 && (!strcmp(mode, "flight") || !strcmp(mode, "backward")))
		fly(*mode == 'b');
	else if (argc == 3 && !strcmp(mode, "bpf"))
		send_from_bpf(strtoul(argv[2], NULL, 10));
	else if (argc == 2 && !strcmp(mode, "counter"))
		map_pages(open_event(fault_event(false), -1), 1, 0);
	else
		errx(2, "usage: record trace|snapshot|stall|flight|backward|bpf|counter ...");
	return 0;
}
