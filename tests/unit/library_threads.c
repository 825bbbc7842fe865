// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Usage: library_threads SNAPSHOT. Each thread has handles of its own, and gets what one would. */
#include <pthread.h>

#include "library.h"
#include "pt_maker.h"

#define NR_THREADS 4
#define SIZE (3 << 19) /* enough for a scan to start threads too */

static const char *snapshot;

struct worker {
	pthread_t thread;
	u8 *trace;
	struct scratch file;
	char *want;
	u64 seed;
};

static void check_scan(const struct worker *worker, struct tracevet_scan *scan)
{
	char *text = describe(scan);

	check_str(text, worker->want);
	free(text);
}

static void use_the_rest(void)
{
	struct tracevet_counters *counters = tracevet_counters_load(snapshot, true, NULL);
	struct tracevet_cpus *cpus = tracevet_cpus_read(NULL, NULL);
	struct tracevet_feed *feed = tracevet_feed_new(NULL, NULL);

	check_eq(tracevet_counters_judge(counters, NULL, NULL), TRACEVET_E_FINDING);
	free(tracevet_counters_metrics(counters, NULL));
	check(cpus && tracevet_cpus_type(cpus, 0));
	check_str(tracevet_code_name("ipt", -13), "pte_nomap");
	/* Whether this host has a producer does not matter, only that looking for one is safe. */
	tracevet_counters_free(tracevet_feed_read(feed, NULL));
	tracevet_feed_free(feed);
	tracevet_cpus_free(cpus);
	tracevet_counters_free(counters);
}

static void watch_nothing(const struct worker *worker)
{
	const char *const named[] = { worker->file.path, NULL };
	struct tracevet_job *job =
		tracevet_job_begin(&(struct tracevet_job_options){ .scan = named }, NULL);

	check(job && !tracevet_job_recording(job, 0));
	check_eq(tracevet_job_end(job, NULL), TRACEVET_E_FINDING);
	check_str(tracevet_scan_verdict(tracevet_job_recording(job, 0)->scan), "damaged");
	tracevet_job_free(job);
}

static void *work(void *arg)
{
	const struct tracevet_scan_options options = { .threads = 2 };
	struct worker *worker = arg;
	struct tracevet_push *push = tracevet_push_begin("pt", &options, NULL);

	check_scan(worker, tracevet_scan_path(worker->file.path, &options, NULL));
	check_scan(worker, tracevet_scan_memory(worker->trace, SIZE, &options, NULL));
	push_in_pieces(push, 0, worker->trace, SIZE, 21, &worker->seed);
	check_scan(worker, tracevet_push_end(push, NULL));
	use_the_rest();
	watch_nothing(worker);
	return NULL;
}

int main(int argc, char **argv)
{
	struct worker workers[NR_THREADS], *const end = workers + NR_THREADS;

	check(argc == 2);
	snapshot = argv[1];
	for (struct worker *each = workers; each < end; each++) {
		each->seed = each - workers + 1;
		each->trace = make_pt("default", SIZE, each->seed);
		memset(each->trace + SIZE / 2 + each->seed, 5, 32);
		each->file = scratch_file(each->trace, SIZE);
		each->want = describe(tracevet_scan_memory(each->trace, SIZE, NULL, NULL));
	}
	for (struct worker *each = workers; each < end; each++)
		check(!pthread_create(&each->thread, NULL, work, each));
	for (struct worker *each = workers; each < end; each++) {
		pthread_join(each->thread, NULL);
		free(each->trace);
		free(each->want);
	}
	return 0;
}
