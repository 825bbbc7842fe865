#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The files in ftrace/ run inside guests.
load ../helpers

# in_guest COMMAND [VM_OPTION]...
in_guest() {
	vm --append 'mitigations=off no5lvl norandmaps' --copy "$ROOT/tests/guest" \
		--copy "$ROOT/tests/full/ftrace" "${@:2}" -- "$1"
}

@test "jobs that use ftrace are judged rightly" {
	for guest in x86_64/6.12 x86_64/7.3 arm64/6.1; do
		in_guest 'bats --tap --print-output-on-failure ftrace/jobs.bats' \
			--arch "${guest%/*}" --kernel "${guest#*/}"
	done
}

@test "instances and readers come and go under KASAN" {
	in_guest '. ftrace/churn.bash; churn 10' --kernel kasan
}

# The first events of a boot take a slightly different path.
@test "an ftrace event takes not one instruction more, with the module or with BPF" {
	run -0 --separate-stderr in_guest \
		'insmod testpmu.ko; cost >/dev/null; cost; tracevet run -- cost; insmod tracevet.ko; cost' \
		--kernel 6.12 --smp 1 --qemu -icount --qemu shift=0,sleep=off
	mapfile -t costs < <(grep '^ftrace_event=' <<<"$output")
	equal "${costs[1]} ${costs[2]}" "${costs[0]} ${costs[0]}"
}
