#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What the module adds to each hooked path, in instructions of an emulated x86 guest.

# shellcheck source=tests/bench/lib.bash
. "${0%/*}/lib.bash"

vm --kernel 6.12 --smp 1 --qemu -icount --qemu shift=0,sleep=off --copy "$ROOT/tests/guest" -- '. guest/cost.bash' |
	while read -r path without with; do
		row "module: ${path//_/ }" 'Linux 6.12 guest' "$with" instructions 'no module' "$without"
	done
