// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fcntl.h>
#include <unistd.h>

#include <bpf/bpf.h>

#include <tracevet/overruns.h>

#include "plugins/bpf/overruns.h"
#include "plugins/tracefs.h"

#define TRACEFS "/sys/kernel/tracing"

void overruns_prepare(struct counters_bpf *skel)
{
	const u32 nr_cpus = libbpf_num_possible_cpus();

	skel->rodata->nr_cpus = nr_cpus;
	bpf_map__set_max_entries(skel->maps.readers, tv_reader_limit(nr_cpus));
	bpf_map__set_max_entries(skel->maps.buffer_marks,
				 TV_MAX_INSTANCES * TV_BUFFERS_PER_INSTANCE * nr_cpus);
}

/* O_PATH keeps tracefs from seeing an open. A job may be the first to mount it, as trace-cmd does. */
static int open_top_trace(struct tv_error *err)
{
	int fd = open(TRACEFS "/trace", O_PATH | O_CLOEXEC), root;

	if (fd >= 0)
		return fd;
	tv_error_set(err, "tracefs cannot be reached (" TRACEFS "/trace: %m)");
	root = mount_tracefs();
	if (root < 0)
		return -1;
	fd = openat(root, "trace", O_PATH | O_CLOEXEC);
	close(root);
	return fd;
}

static int find_instances(struct counters_bpf *skel, struct tv_error *err)
{
	const int fd = open_top_trace(err);
	const u64 argument = fd;
	LIBBPF_OPTS(bpf_test_run_opts, opts, .ctx_in = &argument, .ctx_size_in = sizeof(argument));
	int ret = 0;

	if (fd < 0)
		return -1;
	if (bpf_prog_test_run_opts(bpf_program__fd(skel->progs.find_instances), &opts))
		ret = tv_fail(err, "BPF program find_instances: %m");
	else if (!skel->bss->instance_list)
		ret = tv_fail(err, "this kernel's ftrace buffers have a layout that is not known");
	close(fd);
	return ret;
}

void overruns_start(struct counters_bpf *skel, struct tv_source *source)
{
	struct tv_error err;

	if (!source->active || !find_instances(skel, &err))
		return;
	source->active = false;
	source->method[0] = '\0';
	snprintf(source->reason, sizeof(source->reason), "%.*s", (int)sizeof(source->reason) - 1,
		 err.text);
}
