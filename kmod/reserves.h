/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The probe that sees a reservation in a BPF ring buffer fail. It runs for those that succeed too. */
#ifndef TV_RESERVES_H
#define TV_RESERVES_H

#include "sources.h"

struct bpf_map;

/* The caller serialises these three, which may sleep. A start that fails can be tried again. */
void tv_reserves_start(void);
void tv_reserves_stop(void);
/* Gives @state the probe's method, its misses so far, and any reason why it does not count. */
void tv_reserves_read(struct tv_source_state *state);

/* The probe calls these in any context (ringbufs.c). */
bool tv_ringbuf_is_watched(const struct bpf_map *map);
void tv_ringbuf_drop(const struct bpf_map *map);

#endif
