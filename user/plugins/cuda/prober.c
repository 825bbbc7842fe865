// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Keeps track of which runtime is probed in which process, whatever the method. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/pidfd.h>
#include <unistd.h>

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "lib/base/plugin.h"
#include "plugins/cuda/failure.h"
#include "plugins/cuda/method.h"
#include "plugins/cuda/survey.h"

#define MAX_RUNTIMES UINT16_MAX

struct attachment {
	struct attachment *next;
	struct runtime *runtime;
	struct process process;
	int fd;
};

static const struct method *method;
static struct counts counts;
static struct attachment *attachments;

/* By number, from 1. Pages that stay unused cost nothing. */
static struct runtime runtimes[MAX_RUNTIMES + 1];
static u32 nr_runtimes;

#define for_each_runtime(runtime)                                                            \
	for (struct runtime * (runtime) = runtimes + 1; (runtime) <= runtimes + nr_runtimes; \
	     (runtime)++)

static const char *prober_open(struct tv_error *err)
{
	int failed;

	libbpf_set_print(NULL);
	method = &multi_method;
	failed = method->open(&counts, err);
	if (failed && errno == EOPNOTSUPP) {
		method = &tracefs_method;
		failed = method->open(&counts, err);
	}
	if (failed && (errno == EPERM || errno == EACCES))
		tv_error_set(err, "no privilege to probe programs: run as root (%m)");
	return failed ? NULL : method->name;
}

static void detach(struct attachment **link)
{
	struct attachment *attachment = *link;

	*link = attachment->next;
	method->detach(attachment->fd);
	attachment->runtime->nr_processes--;
	close(attachment->process.pidfd);
	free(attachment);
}

static void detach_from_dead(void)
{
	for (struct attachment **link = &attachments; *link;) {
		struct pollfd death = { .fd = (*link)->process.pidfd, .events = POLLIN };

		if (poll(&death, 1, 0) == 1)
			detach(link);
		else
			link = &(*link)->next;
	}
}

static void detach_from(const struct runtime *runtime, pid_t pid)
{
	for (struct attachment **link = &attachments; *link; link = &(*link)->next) {
		if ((*link)->runtime == runtime && (*link)->process.pid == pid) {
			detach(link);
			background_wait();
			return;
		}
	}
}

static void release_if_idle(struct runtime *runtime)
{
	if (method->release && !runtime->nr_processes)
		method->release(runtime);
}

static int prober_add(int fd, const struct tv_contents *contents, struct tv_error *err)
{
	struct runtime *added = &runtimes[nr_runtimes + 1];
	struct stat file;

	if (nr_runtimes == MAX_RUNTIMES)
		return tv_fail(err, "the job has more than %u runtimes", MAX_RUNTIMES);
	added->fd = fstat(fd, &file) ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (added->fd < 0)
		return tv_fail(err, "cannot keep it open: %m");

	/* Probes on a file that was since written over would run the instructions it used to have. */
	for_each_runtime(runtime) {
		if (runtime->device == file.st_dev && runtime->inode == file.st_ino) {
			detach_from_dead();
			release_if_idle(runtime);
			background_wait();
		}
	}
	added->number = ++nr_runtimes;
	added->device = file.st_dev;
	added->inode = file.st_ino;
	added->contents = contents;
	snprintf(added->path, sizeof(added->path), "/proc/self/fd/%d", added->fd);
	return added->number;
}

static int attach(struct runtime *runtime, const struct process *process)
{
	struct attachment *attachment = malloc(sizeof(*attachment));
	const int fd = attachment ? method->attach(runtime, process) : -1;

	if (fd < 0) {
		free(attachment);
		return -1;
	}
	*attachment = (struct attachment){ attachments, runtime, *process, fd };
	attachments = attachment;
	runtime->nr_processes++;
	return 0;
}

static int prober_attach(u32 number, pid_t pid, u16 program, struct tv_error *err)
{
	struct process process = { .pid = pid, .program = program };
	static u32 recent[2];

	if (!number || number > nr_runtimes)
		return tv_fail(err, "there is no runtime %u", number);
	detach_from_dead();
	detach_from(&runtimes[number], pid);
	survey_watch(counts.failures, (union call_site){ .runtime = number, .program = program },
		     runtimes[number].contents);
	process.pidfd = pidfd_open(pid, 0);
	if (process.pidfd < 0 || attach(&runtimes[number], &process)) {
		const bool has_died = errno == ESRCH;

		tv_error_set(err, "cannot probe it: %m");
		close(process.pidfd);
		return has_died ? 0 : -1;
	}

	/* Releasing is slow, so do it while the job runs; but spare two programs that take turns. */
	if (number != recent[0]) {
		recent[1] = recent[0];
		recent[0] = number;
	}
	for_each_runtime(runtime) {
		if (runtime->number != recent[1])
			release_if_idle(runtime);
	}
	return 0;
}

static const char *function_at(union call_site site)
{
	const struct tv_contents *contents = runtimes[site.runtime].contents;

	for (size_t i = 0; i < contents->nr_calls; i++) {
		if (contents->calls[i].offset == site.offset)
			return contents->calls[i].name;
	}
	return "";
}

static int prober_read(struct tv_counters *set, const struct tv_program *programs, u64 *missed,
		       struct tv_error *err)
{
	struct failure failure;

	for (const void *previous = NULL;
	     !bpf_map_get_next_key(counts.failures, previous, &failure); previous = &failure) {
		struct tv_counter *row;

		if (survey_owns(counts.failures, &failure))
			continue;
		row = tv_counters_add(set, TV_DOMAIN_CUDA, failure.code);
		if (!row || bpf_map_lookup_elem(counts.failures, &failure, &row->count))
			return tv_fail(err, "cannot read the CUDA counts: %m");
		snprintf(row->function, sizeof(row->function), "%s", function_at(failure.site));
		memcpy(row->program, programs[failure.site.program].name, sizeof(row->program));
	}
	*missed = *counts.missed;
	return 0;
}

static void prober_close(void)
{
	while (attachments)
		detach(&attachments);
	for_each_runtime(runtime) {
		release_if_idle(runtime);
		close(runtime->fd);
	}
	background_wait();
	method->close();
}

extern const struct tv_prober tv_cuda_prober;
TV_EXPORT const struct tv_prober tv_cuda_prober = {
	.open = prober_open,
	.add = prober_add,
	.attach = prober_attach,
	.read = prober_read,
	.close = prober_close,
};
