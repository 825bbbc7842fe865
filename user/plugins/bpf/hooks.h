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

/* Each program takes time to verify, so a first try has no kprobe where it has an fentry. */
struct plan {
	bool has_spares;
	int fentry_errno; /* why to load none of those, or 0 */
};

struct producer {
	struct counters_bpf *skel;
	unsigned int flags;
	struct tv_scope scope;
	struct plan plan;
	bool has_fentry; /* attached */
	int attach_errno; /* of one that has no spare, or 0 */
	int fentry_errno; /* why the kernel would not load those programs, or 0 */
	struct attachment attached[MAX_HOOKS];
	struct bpf_link *ringbuf_probe;
	int ringbuf_errno; /* why that could not attach, or 0 */
	struct tv_counters blank; /* the epoch and the sources, indexed by enum tv_source_id */
	bool uses_kprobe[TV_NR_SOURCES];

	struct tv_ledger *ledger;
	u64 boot_ns; /* as a Unix time */
	u64 found_cgroup; /* whose path was asked for last */

	struct ring_buffer *recorders;
	bool has_notes; /* so many that they should not wait for a reading */
	tv_recorder_call *call;
	void *context;
};

int hooks_load(struct producer *bpf, struct tv_error *err);
/* Adds the sources to the blank. It fails if none of them works, or with an attach_errno. */
int hooks_attach(struct producer *bpf, struct tv_error *err);
void hooks_detach(struct producer *bpf);

/* Runs one of the programs that hook nothing. */
int hooks_run(const struct bpf_program *program, u64 argument, struct tv_error *err);
/* Brings the counts up to date. */
int hooks_harvest(const struct producer *bpf, struct tv_error *err);
/* Does the same for the sources of @set, a copy of the blank. */
int hooks_read(const struct producer *bpf, struct tv_counters *set, struct tv_error *err);

#endif
