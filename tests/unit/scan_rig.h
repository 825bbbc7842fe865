/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Scans made-up perf.data as a file and as a pipe, in both byte orders, mapped, read and piped. */
#ifndef TESTS_UNIT_SCAN_RIG_H
#define TESTS_UNIT_SCAN_RIG_H

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/aux/pt/packet.h"
#include "lib/scan/scan.h"
#include "perf_maker.h"
#include "pt_maker.h"

#define TRACE_SIZE 200000

static struct tv_scan_options options = { .nr_threads = 2, .max_findings = 100 };
static struct perf_maker style, maker, *const m = &maker;
static bool through_pipe, through_file;
static struct tv_scan scan;
static struct tv_error err;
static u8 *trace;

struct writer {
	int fd;
	size_t size;
};

static inline void *write_all(void *arg)
{
	const struct writer *writer = arg;
	FILE *out = fdopen(writer->fd, "w");

	fwrite(m->bytes, 1, writer->size, out);
	fclose(out);
	return NULL;
}

static inline int try_scan_file(size_t size)
{
	const int fd = memfd_create("perf.data", 0);
	char path[32];
	int ret;

	check(write(fd, m->bytes, size) == (ssize_t)size);
	sprintf(path, "/dev/fd/%d", fd);
	ret = tv_scan_path(&scan, path, &options, &err);
	close(fd);
	return ret;
}

/* Scans the first @size bytes of what was made. */
static inline int try_scan(size_t size)
{
	struct writer writer = { .size = size };
	pthread_t thread;
	char path[32];
	int fds[2], ret;

	tv_scan_free(&scan);
	if (through_file)
		return try_scan_file(size);
	if (!through_pipe)
		return tv_scan_memory(&scan, (u8 *)m->bytes, size, &options, &err);
	check(!pipe(fds));
	writer.fd = fds[1];
	check(!pthread_create(&thread, NULL, write_all, &writer));
	sprintf(path, "/dev/fd/%d", fds[0]);
	ret = tv_scan_path(&scan, path, &options, &err);
	close(fds[0]);
	pthread_join(thread, NULL);
	return ret;
}

static inline void begin_with(struct perf_maker settings, u32 pmu)
{
	free(m->bytes);
	maker = settings;
	maker.is_pipe = style.is_pipe;
	maker.big_endian = style.big_endian;
	begin_perf(m, pmu);
}

static inline void begin(u32 auxtrace_type, bool snapshot)
{
	begin_with(style, MAKER_PT_PMU);
	if (auxtrace_type)
		put_auxtrace_info(m, auxtrace_type, snapshot);
}

static inline enum tv_verdict finish(void)
{
	end_perf(m);
	check_that(!try_scan(m->size), "%s", err.text);
	return scan.verdict;
}

static inline size_t psb_after(size_t offset)
{
	return (u8 *)memmem(trace + offset, TRACE_SIZE - offset, tv_pt_psb, 16) - trace;
}

static inline void for_each_variant(void (*tests)(void))
{
	signal(SIGPIPE, SIG_IGN);
	options.isa = tv_best_isa();
	trace = make_pt("default", TRACE_SIZE, 1);
	for (unsigned int variant = 0; variant < 10; variant++) {
		style = (struct perf_maker){ .is_pipe = variant & 1, .big_endian = variant & 2 };
		through_pipe = variant & 4;
		through_file = variant & 8;
		fprintf(stderr, "variant %u\n", variant);
		tests();
	}
}

#endif
