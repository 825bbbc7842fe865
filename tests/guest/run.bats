# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck disable=SC2154 # bats sets $stderr
load guest
load run

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	load_module
}

teardown() {
	unload_modules
}

need_probes() {
	[ -e /sys/kernel/btf/vmlinux ] && return
	watch --cuda true
	contains "$(sources cuda)" "neither uprobe_multi (Linux 6.6) nor BTF"
	skip "this kernel has no BTF"
}

has_no_probes() {
	! read -r _ </sys/kernel/tracing/uprobe_events
}

@test "run: an orphan's loss fails the job, by the recorder's own count" {
	watch sh -c '(lose ring &) | cat'
	equal "$status" 1
	contains "$output" "lost_records=$(counted lost_records)"
	above "$(counted lost_records)" 0
}

@test "run: without privilege it says so, and starts nothing" {
	run -2 as_nobody tracevet run --cuda echo started
	contains "$output" "no kernel counts"
	contains "$output" "no CUDA counts: no privilege"
	lacks "$output" $'\nstarted'
}

@test "run --cuda: counts are exact, and reach the module once" {
	need_probes
	watch --cuda cuda_user fail threads fork exec fail
	equal "$status" 1
	exact
	equal "$(total cudaErrorInvalidValue "$DEBUGFS/programs" program=cuda_user)" 7
	equal "$(total other)" 7
	has_no_probes
}

@test "run --cuda: answers are no failures, but finding no kernel for the GPU is one" {
	need_probes
	watch --cuda cuda_user foreign found foreign peer
	equal "$status:$(jq '[.counters[] | select(.function)] | length' "$RESULT")" 0:0
	equal "${lines[*]}" "cudaFuncGetAttributes 209 cudaFuncGetAttributes 209 cudaDeviceEnablePeerAccess 704"

	ln -s "$(command -v cuda_user)" other_user
	watch --cuda sh -c 'cuda_user found; ./other_user foreign foreign'
	equal "$status" 1
	exact
}

@test "run --cuda: it probes no other process, and leaves nothing when it is killed" {
	need_probes
	mkfifo go
	setsid tracevet run --cuda cuda_user code wait code fail <>go >seen 3>&- &
	eventually grep -q waiting seen
	local plain janitor=0

	plain=$(cuda_user code)
	lacks "$(<seen)" "$plain"
	has_no_probes || read -r janitor _ <"/proc/$!/task/$!/children" || :

	kill -KILL $!
	eventually is_gone $!
	eventually is_gone "$janitor"
	has_no_probes
	echo >go
	eventually grep -q 7777 seen
	contains "$(<seen)" "$plain"
}
