/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TV_BPF_ORPHAN_H
#define TV_BPF_ORPHAN_H

#include <stddef.h>

/*
 * The last close of a BPF link waits for RCU, over 100 ms on Linux 6.1, and one link at a time. This
 * leaves that to an orphan, which holds @fds and nothing else, and exits once the caller has closed
 * the descriptor that this returns and @must_stay() is false. After -1, the caller's own closes are
 * the last.
 */
int leave_to_orphan(const int *fds, size_t count, bool (*must_stay)(void));

#endif
