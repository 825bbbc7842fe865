#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The files in doctor/ run inside guests, with perf as users run it.
load ../helpers

# in_guest FILES [VM_OPTION]...
in_guest() {
	cd "$ROOT" || return
	vm --append 'mitigations=off no5lvl norandmaps' --copy tests/guest --copy tests/full/doctor "${@:2}" -- \
		"PERF_OPTIONS= EVENT=${EVENT-} bats --tap --print-output-on-failure doctor/$1.bats"
}

@test "doctor passes just when perf can map its buffers for Intel PT" {
	in_guest buffers --kernel 6.12
}

@test "doctor passes just when perf can map its buffers for Arm SPE" {
	EVENT=arm_spe_0//u in_guest buffers --arch arm64 --kernel 6.12 --cpu neoverse-n1
}

@test "with 64 KiB pages, doctor's figures are the kernel's and perf's" {
	EVENT=cpu-clock:u in_guest large_pages --arch ppc64le --kernel 6.1
}

@test "doctor's fixes work" {
	in_guest fixes --kernel 6.12 --copy "$BUILD/tests/tools/deny_perf"
}

@test "doctor warns of just those kernels on which a truncation ends the trace" {
	for kernel in 6.1 6.12 7.3; do
		in_guest truncation --kernel "$kernel"
	done
}

@test "the kernel argument that doctor gives turns page table isolation off" {
	boot=(vm --arch arm64 --cpu neoverse-n1)
	run -1 --separate-stderr "${boot[@]}" --append kpti=1 -- 'tracevet doctor --json'
	[[ $(jq -r '.checks[] | select(.name == "kpti").fix' <<<"$output") =~ CMDLINE_LINUX\ ([^\"]*)\" ]]
	argument=${BASH_REMATCH[1]}
	run -1 --separate-stderr "${boot[@]}" --append "kpti=1 $argument" -- \
		'dmesg | grep -i "page table isolation"; tracevet doctor --json'
	contains "${lines[0]}" "forced OFF"
	lacks "${lines[-1]}" '"kpti"'
}
