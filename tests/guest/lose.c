// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A recorder that loses data on purpose, then prints what it saw itself, as name=value lines under
 * tracevet's counter names.
 *
 *	lose ring [--events N] [--redirect] [--inherit] [--twin]	page faults into a full ring
 *	lose clean		the same, too few to be lost
 *	lose throttle		cpu-clock above perf_event_max_sample_rate, which the caller lowers
 *	lose aux [--pmu NAME]	the test PMU, with its AUX buffer left to fill now and then
 *	lose open [--events N]	N opens that fail with ENOENT, from 64 threads at once
 *
 * --before CMD runs once the events are mapped and have lost some; only what follows is printed.
 * --during CMD runs at the end, with the events stopped but still open.
 * --processes N has N processes open that many events each.
 * --twin adds an equal event that only its mapping keeps alive.
 */
#include <errno.h>
#include <getopt.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "recorder.h"

#define OPEN_THREADS 64

static struct {
	const char *before, *during, *pmu;
	unsigned int nr_events, nr_processes;
	bool redirect, inherit, twin;
} opt = { .pmu = "intel_pt", .nr_events = 1 };

static size_t page_size;

static void sample_faults(unsigned int times)
{
	prctl(PR_TASK_PERF_EVENTS_ENABLE);
	for (int i = 0; opt.inherit && i < 3; i++) {
		if (!fork()) {
			fault(times);
			_exit(0);
		}
	}
	fault(times);
	while (opt.inherit && wait(NULL) > 0)
		;
	prctl(PR_TASK_PERF_EVENTS_DISABLE);
}

/* Returns the descriptors and, in @nr_fds, how many. Inherited events are mapped per CPU. */
static int *open_fault_events(unsigned int *nr_fds)
{
	const struct perf_event_attr attr = fault_event(opt.inherit);
	const unsigned int nr_cpus = opt.inherit ? sysconf(_SC_NPROCESSORS_ONLN) : 1;
	const unsigned int n = nr_cpus * opt.nr_events;
	int *fds = calloc(n, sizeof(*fds));

	if (!fds)
		err(2, "%u events", n);
	for (unsigned int i = 0; i < n; i++) {
		const unsigned int cpu = i % nr_cpus;

		fds[i] = open_event(attr, opt.inherit ? (int)cpu : -1);
		if (!opt.redirect || i == cpu)
			map_pages(fds[i], 2, 0);
		else if (ioctl(fds[i], PERF_EVENT_IOC_SET_OUTPUT, fds[cpu]))
			err(2, "redirect");
	}
	if (opt.twin) {
		const int fd = open_event(attr, -1);

		map_pages(fd, 2, 0);
		close(fd);
	}
	*nr_fds = n;
	return fds;
}

/* Returns the records lost, and leaves the events open. */
static u64 overflow_rings(bool clean)
{
	const unsigned int sharers = opt.redirect ? opt.nr_events : 1;
	const unsigned int times = clean ? 10 : page_size / 40 / sharers + 200 / opt.nr_events + 2;
	unsigned int n;
	int *fds = open_fault_events(&n);
	u64 earlier = 0, lost;

	if (opt.before) {
		sample_faults(times);
		earlier = lost_by(fds, n);
		shell(opt.before);
	}
	sample_faults(times);
	lost = (lost_by(fds, n) - earlier) * (opt.twin ? 2 : 1);
	free(fds);
	return lost;
}

/* The kernel takes quadratic time over one task's events, so a crowd is spread over processes. */
static void lose_ring(bool clean)
{
	int results[2], hold[2];
	u64 total = 0, lost;

	if (pipe(results) || pipe(hold))
		err(2, "pipe");
	for (unsigned int i = 1; i < opt.nr_processes; i++) {
		if (!fork()) {
			close(hold[1]);
			lost = overflow_rings(clean);
			_exit(write(results[1], &lost, sizeof(lost)) < 0 ||
			      read(hold[0], &lost, 1));
		}
		if (read(results[0], &lost, sizeof(lost)) != sizeof(lost))
			errx(2, "a recorder died");
		total += lost;
	}
	total += overflow_rings(clean);
	shell(opt.during);
	close(hold[1]);
	while (wait(NULL) > 0)
		;
	printf("lost_records=%llu\n", total);
}

static void lose_throttle(void)
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = 200000,
	};
	const int fd = open_event(attr, -1);
	struct perf_event_mmap_page *ring = map_pages(fd, 1 + 64, 0);
	struct seen seen = { 0 };

	shell(opt.before);
	record_until(fd, ring, &seen, &seen.throttle, 5);
	shell(opt.during);
	printf("throttle=%llu\nlost_records=%llu\n", seen.throttle, lost_by(&fd, 1));
}

static void lose_aux(void)
{
	const int fd = open_event(trace_event(opt.pmu), -1);
	struct perf_event_mmap_page *ring = map_trace(fd, 1, true);
	struct seen seen = { 0 };

	shell(opt.before);
	for (u64 round = 1; round <= 3; round++) {
		record_until(fd, ring, &seen, &seen.aux_truncated, round);
		ring->aux_tail = ring->aux_head;
	}
	shell(opt.during);
	printf("aux_records=%llu\naux_bytes=%llu\naux_truncated=%llu\naux_partial=%llu\n"
	       "aux_collision=%llu\nlost_samples=%llu\nlost_records=%llu\n",
	       seen.aux_records, seen.aux_bytes, seen.aux_truncated, seen.aux_partial,
	       seen.aux_collision, seen.lost_samples, lost_by(&fd, 1));
}

static void *fail_opens(void *failures)
{
	static unsigned int started;

	while (__atomic_fetch_add(&started, 1, __ATOMIC_RELAXED) < opt.nr_events) {
		if (try_open(unknown_event(), -1) < 0 && errno == ENOENT)
			__atomic_fetch_add((u64 *)failures, 1, __ATOMIC_RELAXED);
	}
	return NULL;
}

static void lose_opens(void)
{
	pthread_t threads[OPEN_THREADS];
	const size_t n = opt.nr_events < OPEN_THREADS ? opt.nr_events : OPEN_THREADS;
	u64 failures = 0;

	for (size_t i = 0; i < n; i++) {
		if (pthread_create(&threads[i], NULL, fail_opens, &failures))
			errx(2, "no more threads");
	}
	for (size_t i = 0; i < n; i++)
		pthread_join(threads[i], NULL);
	printf("ENOENT=%llu\n", failures);
}

static void parse_options(int argc, char **argv)
{
	static const struct option options[] = {
		{ "before", required_argument, NULL, 'b' },
		{ "during", required_argument, NULL, 'd' },
		{ "events", required_argument, NULL, 'e' },
		{ "pmu", required_argument, NULL, 'p' },
		{ "redirect", no_argument, NULL, 'r' },
		{ "inherit", no_argument, NULL, 'i' },
		{ "twin", no_argument, NULL, 't' },
		{ "processes", required_argument, NULL, 'P' },
		{},
	};
	int c;

	while ((c = getopt_long(argc, argv, "", options, NULL)) != -1) {
		if (c == '?')
			exit(2);
		opt.before = c == 'b' ? optarg : opt.before;
		opt.during = c == 'd' ? optarg : opt.during;
		opt.pmu = c == 'p' ? optarg : opt.pmu;
		opt.nr_events = c == 'e' ? strtoul(optarg, NULL, 10) : opt.nr_events;
		opt.nr_processes = c == 'P' ? strtoul(optarg, NULL, 10) : opt.nr_processes;
		opt.redirect |= c == 'r';
		opt.inherit |= c == 'i';
		opt.twin |= c == 't';
	}
	if (optind != argc - 1 || !opt.nr_events)
		errx(2, "usage: lose ring|clean|throttle|aux|open [OPTION]...");
}

int main(int argc, char **argv)
{
	const char *mode;

	parse_options(argc, argv);
	mode = argv[optind];
	page_size = sysconf(_SC_PAGESIZE);
	if (!strcmp(mode, "ring") || !strcmp(mode, "clean"))
		lose_ring(*mode == 'c');
	else if (!strcmp(mode, "throttle"))
		lose_throttle();
	else if (!strcmp(mode, "aux"))
		lose_aux();
	else if (!strcmp(mode, "open"))
		lose_opens();
	else
		errx(2, "unknown mode %s", mode);
	return 0;
}
