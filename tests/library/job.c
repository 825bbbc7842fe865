// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Usage: job COMMAND [AFTERWARDS]
 *
 * Watches a shell command through <libtracevet.h>, prints the result, and reports an error. It
 * exits 9 if the library forked, or left a descriptor open.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <libtracevet.h>

/* system() does not come through here. */
static void on_fork(void)
{
	_exit(9);
}

static int count_descriptors(void)
{
	int count = 0;

	for (int fd = 0; fd < 256; fd++)
		count += dup2(fd, fd) >= 0;
	return count;
}

static void print(const struct tracevet_job *job)
{
	const struct tracevet_recording *recording;
	const struct tracevet_counter *row;

	for (size_t i = 0; (row = tracevet_counters_row(tracevet_job_counters(job), i)); i++) {
		if (row->is_finding)
			printf("counted %s=%lu\n", row->name, row->count);
	}
	for (size_t i = 0; (recording = tracevet_job_recording(job, i)); i++)
		printf("%s: %s\n", recording->path,
		       recording->error ?: tracevet_scan_verdict(recording->scan));
	for (size_t i = 0; tracevet_job_unchecked(job, i); i++)
		puts(tracevet_job_unchecked(job, i));
}

int main(int argc, char **argv)
{
	const int nr_descriptors = count_descriptors();
	struct tracevet_error why;
	struct tracevet_job *job;

	pthread_atfork(on_fork, NULL, NULL);
	job = tracevet_job_begin(NULL, &why);
	if (job && argc > 1 && !system(argv[1])) {
		tracevet_job_end(job, &why);
		print(job);
	}
	printf("status %d: %s\n", why.code, why.message);
	tracevet_job_free(job);
	if (argc > 2 && system(argv[2]))
		return 2;
	printf("report %d\n", tracevet_report("ipt", -13, 5, NULL, NULL));
	return count_descriptors() == nr_descriptors ? 0 : 9;
}
