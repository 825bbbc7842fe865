// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Before Linux 6.6: one trace event holds all of a runtime's probes. The kernel puts them into the
 * processes that have a perf event open on it, and only closing the last of those has to wait.
 */
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <bpf/bpf.h>

#include "plugins/cuda/failure.h"
#include "plugins/cuda/group.h"
#include "user/plugins/cuda/tracefs.skel.h"

struct trace_event {
	unsigned int serial;
	int id;
	int anchor; /* a perf event on ourselves, which outlasts the job's */
	int link; /* of the BPF program, which then runs for the whole trace event */
};

static struct tracefs_bpf *skel;

static int tracefs_open(struct counts *counts, struct tv_error *err)
{
	if (access("/sys/kernel/btf/vmlinux", F_OK))
		return tv_fail(err, "this kernel has neither uprobe_multi (Linux 6.6) nor BTF");
	skel = tracefs_bpf__open_and_load();
	if (!skel)
		return tv_fail(err, "cannot load a BPF program: %m");
	if (group_open(err)) {
		const int error = errno;

		tracefs_bpf__destroy(skel);
		errno = error;
		return -1;
	}
	*counts = (struct counts){ bpf_map__fd(skel->maps.failures), &skel->bss->missed };
	return 0;
}

/* Never enabled: being open is enough. Never inherited, or closing would not be the end of it. */
static int open_perf_event(int id, pid_t pid)
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(attr),
		.config = id,
		.disabled = 1,
	};

	return syscall(SYS_perf_event_open, &attr, pid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static void destroy_event(intptr_t arg)
{
	struct trace_event *event = (struct trace_event *)arg;

	if (event->link >= 0)
		close(event->link);
	if (event->anchor >= 0)
		close(event->anchor);
	group_remove(event->serial);
	free(event);
}

static struct trace_event *create_event(const struct runtime *runtime)
{
	LIBBPF_OPTS(bpf_link_create_opts, options, .perf_event.bpf_cookie = runtime->number);
	struct trace_event *event = malloc(sizeof(*event));
	static unsigned int serial;
	int error;

	if (!event)
		return NULL;
	/* An earlier event on the same file would count each failure again. */
	background_wait();
	*event = (struct trace_event){ .serial = ++serial, .anchor = -1, .link = -1 };
	event->id = group_define(event->serial, runtime);
	if (event->id >= 0)
		event->anchor = open_perf_event(event->id, 0);
	if (event->anchor >= 0)
		event->link = bpf_link_create(bpf_program__fd(skel->progs.cuda_return),
					      event->anchor, BPF_PERF_EVENT, &options);
	if (event->link >= 0)
		return event;
	error = errno;
	destroy_event((intptr_t)event);
	errno = error;
	return NULL;
}

static int tracefs_attach(struct runtime *runtime, const struct process *process)
{
	if (!runtime->event)
		runtime->event = create_event(runtime);
	if (!runtime->event || bpf_map_update_elem(bpf_map__fd(skel->maps.programs),
						   &process->pidfd, &process->program, BPF_ANY))
		return -1;
	return open_perf_event(runtime->event->id, process->pid);
}

static void tracefs_detach(int fd)
{
	close(fd);
}

static void tracefs_release(struct runtime *runtime)
{
	if (runtime->event)
		background_run(destroy_event, (intptr_t)runtime->event);
	runtime->event = NULL;
}

static void tracefs_close(void)
{
	group_close();
	tracefs_bpf__destroy(skel);
}

const struct method tracefs_method = {
	.name = "uprobe_events",
	.open = tracefs_open,
	.attach = tracefs_attach,
	.detach = tracefs_detach,
	.release = tracefs_release,
	.close = tracefs_close,
};
