#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What the probe adds to three reservations in BPF ring buffers, in instructions of an emulated x86 guest.

# shellcheck source=tests/bench/lib.bash
. "${0%/*}/lib.bash"

vm --kernel 6.12 --smp 1 --qemu -icount --qemu shift=0,sleep=off --copy "$ROOT/tests/guest" -- '. guest/ringbuf_cost.bash' |
	while read -r case without with; do
		row "ringbuf: ${case//_/ }" 'Linux 6.12 guest' "$with" instructions 'no tracevet' "$without"
	done
