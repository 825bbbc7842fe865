/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Loads counters.bpf.c, puts its hooks in and takes them off, and tells how well they watch. */
#ifndef TV_BPF_HOOKS_H
#define TV_BPF_HOOKS_H

#include "lib/counters/feed.h"
#include "plugins/bpf/rows.h"
#include "user/plugins/bpf/counters.skel.h"

#define MAX_HOOKS 20

enum method {
	FENTRY,
	KPROBE
};

struct attachment {
	struct bpf_link *link;
	enum method method;
};

struct producer {
	struct counters_bpf *skel;
	unsigned int flags;
	int fentry_errno; /* why the kernel would not load those programs, or 0 */
	struct attachment attached[MAX_HOOKS];
	struct tv_counters blank; /* the epoch and the sources, indexed by enum tv_source_id */
	bool uses_kprobe[TV_NR_SOURCES];

	struct ring_buffer *recorders;
	tv_recorder_call *call;
	void *context;
};

int hooks_load(struct producer *bpf, struct tv_error *err);
/* Adds the sources to the blank. It fails only if none of them works. */
int hooks_attach(struct producer *bpf, struct tv_error *err);
void hooks_detach(struct producer *bpf);

/* Brings the rows up to date. */
int hooks_harvest(const struct producer *bpf, struct tv_error *err);
/* Does the same for the sources of @set, a copy of the blank. */
int hooks_read(const struct producer *bpf, struct tv_counters *set, struct tv_error *err);

#endif
