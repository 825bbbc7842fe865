// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* From Linux 6.6: a uprobe_multi link for each process. The kernel drops it with its descriptor. */
#include <sys/syscall.h>
#include <unistd.h>

#include "plugins/cuda/failure.h"
#include "plugins/cuda/method.h"
#include "user/plugins/cuda/multi.skel.h"

/* The kernel's ABI, which libbpf 1.1 and the headers of Linux 6.1 predate. */
#define ATTACH_UPROBE_MULTI 48
#define UPROBE_MULTI_RETURN 1

struct link_request {
	u32 program, target, attach_type, link_flags;
	u64 path, offsets, semaphores, cookies;
	u32 count, flags, pid, padding;
};

static struct multi_bpf *skel;

static int create_link(const char *path, pid_t pid, const u64 *offsets, const u64 *cookies,
		       size_t count)
{
	const struct link_request request = {
		.program = bpf_program__fd(skel->progs.cuda_return),
		.attach_type = ATTACH_UPROBE_MULTI,
		.path = (uintptr_t)path,
		.offsets = (uintptr_t)offsets,
		.cookies = (uintptr_t)cookies,
		.count = count,
		.flags = UPROBE_MULTI_RETURN,
		.pid = pid,
	};

	return syscall(SYS_bpf, BPF_LINK_CREATE, &request, sizeof(request));
}

/*
 * A kernel that has these links gets as far as refusing a directory. The first ones matched a thread
 * rather than its process, and the fix for that also began to refuse a negative pid.
 */
static bool links_work(void)
{
	const u64 offset = 0;

	return create_link("/", 0, &offset, NULL, 1) < 0 && errno == EBADF &&
	       create_link("/", -1, &offset, NULL, 1) < 0 && errno == EINVAL;
}

static void multi_close(void)
{
	multi_bpf__destroy(skel);
}

static int multi_open(struct counts *counts, struct tv_error *err)
{
	int error;

	skel = multi_bpf__open();
	if (!skel)
		return tv_fail(err, "cannot open the BPF program: %m");
	bpf_program__set_expected_attach_type(skel->progs.cuda_return, ATTACH_UPROBE_MULTI);
	error = -multi_bpf__load(skel);
	if (!error && !links_work())
		error = EOPNOTSUPP;
	if (error) {
		multi_close();
		errno = error;
		return tv_fail(err, "cannot load a BPF program: %m");
	}
	*counts = (struct counts){ bpf_map__fd(skel->maps.failures), &skel->bss->missed };
	return 0;
}

static int multi_attach(struct runtime *runtime, const struct process *process)
{
	const size_t count = runtime->contents->nr_calls;
	union call_site site = { .runtime = runtime->number, .program = process->program };
	u64 *offsets = calloc(2 * count, sizeof(*offsets));
	int link;

	if (!offsets)
		return -1;
	for (size_t i = 0; i < count; i++) {
		site.offset = runtime->contents->calls[i].offset;
		offsets[i] = site.offset;
		offsets[count + i] = site.cookie;
	}
	link = create_link(runtime->path, process->pid, offsets, offsets + count, count);
	free(offsets);
	return link;
}

static void close_link(intptr_t link)
{
	close(link);
}

static void multi_detach(int link)
{
	background_run(close_link, link);
}

const struct method multi_method = {
	.name = "uprobe_multi",
	.open = multi_open,
	.attach = multi_attach,
	.detach = multi_detach,
	.close = multi_close,
};
