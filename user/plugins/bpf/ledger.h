/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Brings the BPF programs' notes into the producer's ledger, and that into a reading. */
#ifndef TV_BPF_LEDGER_H
#define TV_BPF_LEDGER_H

#include "plugins/bpf/hooks.h"

int ledger_open(struct producer *bpf, struct tv_error *err);
void ledger_close(struct producer *bpf);

/* Posts all that has been counted so far. */
int ledger_update(struct producer *bpf, struct tv_error *err);
/* Does that too, and adds the rows of @view to @set. */
int ledger_read(struct producer *bpf, enum tv_view view, struct tv_counters *set,
		struct tv_error *err);

#endif
