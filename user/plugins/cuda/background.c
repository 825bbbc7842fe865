// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <pthread.h>
#include <stdlib.h>

#include "plugins/cuda/method.h"

/* A ring; a slot's last thread is joined when the slot is needed again. */
static struct worker {
	pthread_t thread;
	void (*work)(intptr_t arg); /* NULL in a free slot */
	intptr_t arg;
} workers[256];

static size_t nr_started;

static void *run_worker(void *slot)
{
	const struct worker *worker = slot;

	worker->work(worker->arg);
	return NULL;
}

static void join(struct worker *worker)
{
	if (worker->work)
		pthread_join(worker->thread, NULL);
	worker->work = NULL;
}

void background_run(void (*work)(intptr_t arg), intptr_t arg)
{
	struct worker *worker = &workers[nr_started++ % ARRAY_SIZE(workers)];

	join(worker);
	worker->work = work;
	worker->arg = arg;
	if (pthread_create(&worker->thread, NULL, run_worker, worker)) {
		worker->work = NULL;
		work(arg);
	}
}

void background_wait(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(workers); i++)
		join(&workers[i]);
}
