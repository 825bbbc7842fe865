// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Calls perf_event_open() in ways that strain a counter of failed opens.
 *
 *	opens names N	fails with EINVAL once under each of N names, the first with odd bytes
 *	opens crowd	succeeds in 64 threads that are all inside the call at once
 */
#include <err.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <tracevet/types.h>

#define CROWD 64

static long open_clock(unsigned long flags)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE, .size = sizeof(attr) };

	return syscall(SYS_perf_event_open, &attr, 0, -1, -1, flags);
}

static void fail_under_names(unsigned long count)
{
	char name[32] = "a\"b\\c\n\xff} x";

	while (count--) {
		prctl(PR_SET_NAME, name);
		if (open_clock(~0UL) >= 0 || errno != EINVAL)
			errx(2, "an open did not fail with EINVAL");
		snprintf(name, sizeof(name), "name%lu", count);
	}
}

/* A host's first event on a task waits for RCU, under a lock that all the others want. */
static void *open_with_crowd(void *barrier)
{
	pthread_barrier_wait(barrier);
	if (open_clock(0) < 0)
		err(2, "perf_event_open");
	return NULL;
}

static void open_in_crowd(void)
{
	pthread_barrier_t barrier;
	pthread_t threads[CROWD];

	pthread_barrier_init(&barrier, NULL, CROWD);
	for (size_t i = 0; i < CROWD; i++) {
		if (pthread_create(&threads[i], NULL, open_with_crowd, &barrier))
			errx(2, "no more threads");
	}
	for (size_t i = 0; i < CROWD; i++)
		pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "names"))
		fail_under_names(strtoul(argv[2], NULL, 10));
	else if (argc == 2 && !strcmp(argv[1], "crowd"))
		open_in_crowd();
	else
		errx(2, "usage: opens names N | opens crowd");
	return 0;
}
