// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <unistd.h>

#include <bpf/bpf.h>

#include <tracevet/ringbufs.h>

#include "plugins/bpf/ringbufs.h"

#define PROBED "__bpf_ringbuf_reserve"

bool ringbufs_are_wanted(const struct producer *bpf)
{
	return bpf->flags & (TV_FEED_JOB | TV_FEED_RINGBUFS);
}

void ringbufs_prepare(const struct producer *bpf, bool with_fentry)
{
	const struct counters_bpf *skel = bpf->skel;
	struct bpf_program *probe = skel->progs.fexit_reserve;

	if (!ringbufs_are_wanted(bpf) || !with_fentry ||
	    bpf_program__set_attach_target(probe, 0, PROBED))
		bpf_program__set_autoload(probe, false);
	if (!ringbufs_are_wanted(bpf))
		return;
	skel->rodata->ringbuf_page_size = getpagesize();
	bpf_map__set_max_entries(skel->maps.ringbufs, TV_MAX_RINGBUFS);
}

static void set_unavailable(struct tv_source *source, const char *reason)
{
	source->active = false;
	source->method[0] = '\0';
	snprintf(source->reason, sizeof(source->reason), "%s", reason);
}

static void blame_probe(const struct producer *bpf, struct tv_source *source)
{
	char reason[sizeof(source->reason)];

	snprintf(reason, sizeof(reason),
		 "BPF cannot hook " PROBED " on this kernel (%s), so load the module",
		 strerror(bpf->ringbuf_errno));
	set_unavailable(source, reason);
}

/* A job needs the other hooks even without the probe, to learn whether it makes a ring buffer. */
struct bpf_link *ringbufs_attach(struct producer *bpf)
{
	struct tv_source *source = &bpf->blank.sources[TV_SOURCE_RINGBUF];
	const struct bpf_program *probe = bpf->skel->progs.fexit_reserve;
	struct bpf_link *link = NULL;

	if (!ringbufs_are_wanted(bpf)) {
		set_unavailable(source, "BPF watches ring buffers only with --ringbufs");
		source->is_aside = true;
		return NULL;
	}
	errno = bpf->fentry_errno ?: ENOENT;
	if (bpf_program__autoload(probe))
		link = bpf_program__attach(probe);
	bpf->ringbuf_errno = link ? 0 : errno;
	if (!link && !(bpf->flags & TV_FEED_JOB))
		blame_probe(bpf, source);
	return link;
}

/* The kernel skips the probe inside itself, and does not tell whose call that was. */
static int read_probe(const struct producer *bpf, struct tv_source *source, struct tv_error *err)
{
	struct bpf_prog_info info = {};
	u32 size = sizeof(info);

	if (bpf_obj_get_info_by_fd(bpf_program__fd(bpf->skel->progs.fexit_reserve), &info, &size))
		return tv_fail(err, "BPF program for " PROBED ": %m");
	source->missed += info.recursion_misses;
	snprintf(source->method, sizeof(source->method), "fexit");
	return 0;
}

int ringbufs_read(const struct producer *bpf, struct tv_source *source, struct tv_error *err)
{
	const u32 marks = bpf->skel->bss->ringbuf_marks;

	if (!source->active)
		return 0;
	if (tv_ringbuf_gap(marks))
		set_unavailable(source, tv_ringbuf_gap(marks));
	else if (bpf->flags & TV_FEED_JOB && !tv_ringbuf_needs_probe(marks))
		return 0;
	else if (bpf->ringbuf_errno)
		blame_probe(bpf, source);
	else
		return read_probe(bpf, source, err);
	return 0;
}
