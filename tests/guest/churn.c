// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * churn N: runs N short jobs one after another, and prints the records that they lost in all. Job I
 * is a process named jobI in the cgroup /churn/I, which is removed as soon as the job has ended.
 */
#include <fcntl.h>
#include <linux/sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "recorder.h"

#define PARENT "/sys/fs/cgroup/churn"

/* Samples with stacks fill a ring after few faults. Returns the records lost. */
static int job(unsigned long number)
{
	struct perf_event_attr attr = fault_event(false);
	char name[32];
	int fd;

	snprintf(name, sizeof(name), "job%lu", number);
	prctl(PR_SET_NAME, name);
	attr.sample_type = PERF_SAMPLE_STACK_USER;
	attr.sample_stack_user = 60000;
	fd = open_event(attr, -1);
	map_pages(fd, 2, 0);
	ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	while (!lost_by(&fd, 1))
		fault(2);
	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
	return (int)lost_by(&fd, 1);
}

/* Moving a process into a cgroup would wait for RCU. */
static int run_job(unsigned long number)
{
	struct clone_args args = { .flags = CLONE_INTO_CGROUP, .exit_signal = SIGCHLD };
	int status, dir;
	char path[64];
	long pid;

	snprintf(path, sizeof(path), PARENT "/%lu", number);
	dir = mkdir(path, 0755) ?: open(path, O_PATH | O_CLOEXEC);
	args.cgroup = dir;
	pid = dir < 0 ? -1 : syscall(SYS_clone3, &args, sizeof(args));
	if (!pid)
		_exit(job(number));
	if (pid < 0 || wait(&status) < 0 || close(dir) || rmdir(path))
		err(2, "%s", path);
	return WEXITSTATUS(status);
}

int main(int argc, char **argv)
{
	u64 lost = 0;

	if (argc != 2)
		errx(2, "usage: churn N");
	/* Otherwise the kernel would patch itself for each job. */
	open_event(fault_event(false), -1);
	if (mkdir(PARENT, 0755))
		err(2, PARENT);
	for (unsigned long i = 1; i <= strtoul(argv[1], NULL, 10); i++)
		lost += run_job(i);
	rmdir(PARENT);
	printf("lost_records=%llu\n", lost);
	return 0;
}
