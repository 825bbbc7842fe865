#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Counts by user, cgroup and recorder, from snapshots.
load helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# snapshot FILE LABELS...: a row of lost records for each.
snapshot() {
	echo "tracevet=$1 format=1 epoch=e start=1 time=100"
	printf 'domain=perf name=lost_records pmu=cpu %s\n' "${@:2}"
	echo "end=$1 records=$(($# - 1))"
}

# rows KEY OPTION...
rows() {
	tracevet errors --json "${@:2}" | jq -c "[.counters[] | select(.count > 0) | [.$1, .count]]"
}

@test "the ledger adds up, keeps the newest and is fair, over 100,000 jobs" {
	unit ledger
}

@test "--since takes a row that was reclaimed out of other, even if its name has come back" {
	snapshot cgroups 'cgroup=/gone count=5 first=10' 'cgroup=/back count=7 first=11' \
		'cgroup=/kept count=1 first=12' 'cgroup=other count=100' >a
	snapshot cgroups 'cgroup=/back count=9 first=50' 'cgroup=/kept count=3 first=12' \
		'cgroup=other count=112' >b
	equal "$(rows cgroup --by cgroup --from b --since a)" '[["/back",9],["/kept",2]]'
	run -0 tracevet errors --by cgroup --from b --since b --check
	run -2 tracevet errors --by cgroup --from a --since b --check
	contains "$output" 'not the earlier one'
}

@test "--save keeps every view, and ids are numbers in their own order" {
	{
		snapshot users 'uid=1000 count=1' 'uid=other count=2' 'uid=33 count=4'
		snapshot programs 'program=perf count=7'
		snapshot recorders 'pid=9 program=perf uid=33 cgroup=/a cpu=2 live=1 count=7 first=40 last=90 ring=8192'
	} | sed 's/$/\r/' >all
	tracevet errors --from all --save >saved
	equal "$(rows uid --by USER --from saved)" '[[33,4],[1000,1],["other",2]]'
	run -0 tracevet errors --by recorder --from saved
	contains "$(tr -s ' ' <<<"$output")" 'cpu 9 2 perf /a 33 7 60 s ago 10 s ago 8K live'
}

@test "a view that a snapshot lacks, or that metrics cannot bound, is refused by name" {
	cat "$ROOT"/tests/snapshots/format1/* >old
	for from in old "$ROOT/tests/snapshots/format1"; do
		run -2 tracevet errors --by user --from "$from"
		contains "$output" 'has programs but no users'
	done
	contains "$(tracevet errors --from old)" 'ftrace and BPF ring buffers were not watched'
	run -2 tracevet errors --by cgroup --prometheus --from old
	contains "$output" 'only by program'
	run -2 tracevet errors --by pod
	contains "$output" "'cgroup' or 'recorder'"
}

@test "run --cgroup refuses what is not one path, and starts nothing" {
	for path in '' /a/../b $'1:cpu:/\n0::/a' "/$(printf %0383d 1)"; do
		run -2 tracevet run --cgroup "$path" touch started
		contains "$output" '--cgroup takes'
	done
	run -2 tracevet run --cgroup /a --cgroup /b touch started
	[ ! -e started ]
}
