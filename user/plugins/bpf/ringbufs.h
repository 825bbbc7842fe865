/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The loader's side of ringbufs.bpf.h. */
#ifndef TV_BPF_RINGBUFS_H
#define TV_BPF_RINGBUFS_H

#include "plugins/bpf/hooks.h"

bool ringbufs_are_wanted(const struct producer *bpf);

/* Before the load. */
void ringbufs_prepare(const struct producer *bpf, bool with_fentry);
/* Before the source's other hooks. Returns the probe's link, or NULL. */
struct bpf_link *ringbufs_attach(struct producer *bpf);
/* Adds what is known of the probe to @source, which tells of the other hooks. */
int ringbufs_read(const struct producer *bpf, struct tv_source *source, struct tv_error *err);

#endif
