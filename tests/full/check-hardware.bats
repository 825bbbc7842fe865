#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
load ../helpers

@test "check-hardware passes on the test PMU, and fails a tracevet that miscounts" {
	mkdir "$BATS_TEST_TMPDIR/wrong"
	cat >"$BATS_TEST_TMPDIR/wrong/tracevet" <<-'EOF'
		#!/bin/sh
		PATH=${PATH#*:} tracevet "$@" | sed 's/"psb":/&1/'
	EOF
	chmod +x "$BATS_TEST_TMPDIR/wrong/tracevet"
	run -0 vm --copy "$ROOT/scripts/check-hardware" --copy "$BATS_TEST_TMPDIR/wrong" -- '
		./check-hardware; echo "no PMU: $?"
		insmod testpmu.ko period_us=10000 ovf_every=3 partial_every=5 collision_every=7
		PATH=$PWD/wrong:$PATH ./check-hardware; echo "wrong: $?"
		insmod tracevet.ko
		./check-hardware; echo "right: $?"'
	contains "$output" "no PMU: 2"
	contains "$output" "FAIL: 1 of the counts"
	contains "$output" "wrong: 1"
	contains "$output" $'PASS: tracevet agrees with perf.\nright: 0'
	grep -E '^starved +aux_truncated +([1-9][0-9]*) +\1 +\1$' <<<"$output"
}

@test "check-hardware passes when stock perf records the test PMU as Arm SPE" {
	run -0 vm --arch arm64 --kernel 6.12 --cpu neoverse-n1 --copy "$ROOT/scripts/check-hardware" -- '
		insmod testpmu.ko name=arm_spe_0 period_us=10000 partial_every=5 collision_every=7
		insmod tracevet.ko
		./check-hardware'
	grep -E '^starved +aux_truncated +([1-9][0-9]*) +\1 +\1$' <<<"$output"
	grep -E '^whole +aux_collision +([1-9][0-9]*) +\1 +\1$' <<<"$output"
}
