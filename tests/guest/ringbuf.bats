# SPDX-License-Identifier: GPL-2.0-only OR MIT
# BPF ring buffers. The tests share a load of the module, in order; the rest are in tests/full/.
# shellcheck disable=SC2046,SC2154 # the programs are words, and bats sets $stderr
load guest
load run
load ringbuf

setup_file() {
	load_module
}

setup() {
	need_bpf
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	stop_outsider
}

teardown_file() {
	unload_modules
}

@test "ringbuf: a host that did not ask has no probe and no zero, says so, and passes" {
	run -0 tracevet errors --check
	contains "$output" "No loss was counted in what was watched."
	contains "$output" "ringbufs=1"
	lacks "$(<"$DEBUGFS/errors")" ringbuf_drops
	watch sh -c 'lose ring >/dev/null; ! grep bpf_ringbuf /sys/kernel/tracing/enabled_functions'
	equal "$(jq -c '[.status, (.counters[] | select(.domain == "bpf").count)]' "$RESULT")" '[0,0]'
}

@test "ringbuf: a job's drops are exact for each helper and kind of program, and are its maker's" {
	watch drop $(exact_programs)
	counts_exactly
	equal "$(total ringbuf_drops "$DEBUGFS/programs" program=drop)" "$(total ringbuf_drops)"
}

@test "ringbuf: a job that keeps up passes, beside another's drops" {
	start_outsider
	watch drop -r tracepoint misuse
	equal "$status:$(jq .recorders "$RESULT"):$(drops "$RESULT")" 0:1:
	stop_outsider
	lacks "$(<outsider)" =0
}

@test "ringbuf: with ringbufs=1 the host's drops are exact, for a map made before the load too" {
	unload_modules
	run -0 drop -b 'insmod /root/tracevet.ko ringbufs=1 && cat /sys/kernel/debug/tracevet/errors >zero' \
		$(exact_programs)
	contains "$(<zero)" 'domain=bpf name=ringbuf_drops count=0'
	tracevet errors --json --by program >counts
	equal "$(drops counts)" "$output"
	equal "$(jq -c '[.counters[] | select(.map).program] | unique' counts)" '["drop"]'
}

@test "ringbuf: without the module BPF is exact, or says that it cannot tell" {
	need_btf
	unload_modules
	watch drop tracepoint timer kprobe
	if bpf_can_probe; then
		counts_exactly
	else
		equal "$status:$(counted ringbuf_drops)" 2:null
		contains "$(sources ringbuf)" "so load the module"
	fi
}
