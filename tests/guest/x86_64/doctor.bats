#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Each cause is provoked for real, against the test PMU.
# shellcheck disable=SC2154 # doctor.bash sets $perf
load ../guest
load ../doctor

PMU=/sys/module/testpmu/parameters

setup_file() {
	load_quiet_pmu
}

teardown_file() {
	unload_modules
}

setup() {
	enter_open_folder
}

teardown() {
	stop_perf
	restore_limits
	echo 0 | tee $PMU/silent >$PMU/bad_every
}

@test "doctor: a real trace is recorded and scanned, and loses nothing" {
	load_module
	run -0 tracevet doctor --json
	tracevet errors --check
	rmmod tracevet
	contains "$output" '"name":"trace","ok":true'
	contains "$output" '"name":"module","ok":true'
	echo 1 >$PMU/bad_every
	run -1 tracevet doctor --json
	contains "$output" '"cause_id":"damaged_trace"'
	echo 1 >$PMU/silent
	run -1 tracevet doctor --json
	contains "$output" 'the trace is empty'
}

@test "doctor: Debian's paranoia wants more than CAP_PERFMON, and the fix works" {
	become perfmon
	doctor 1
	contains "$output" 'has CAP_PERFMON, which is not enough.","fix":"sudo sysctl kernel.perf_event_paranoid=2"'
	apply_fix permission
	become nobody
	doctor 0
	contains "$output" '"cause_id":"not_installed","blocking":false'
	records
}

@test "doctor: with CAP_PERFMON it fails just where default perf does, and the fix works" {
	set_perf paranoid 2
	become perfmon
	limit_between 8188 8192
	apply_fix aux_buffer
	agrees 0
}

@test "doctor: after the fix for --aux-size, perf records with both sizes or with one" {
	set_perf paranoid 2
	become nobody
	doctor 1 --aux-size 16M
	contains "$output" "perf record -m 256K,16M"
	apply_fix aux_buffer
	agrees 0 16M
	records -m,16M
}

@test "doctor: it warns of truncation on Linux 6.12, and not on 6.1 or 7.3" {
	doctor 0
	case $(uname -r) in
	6.12.*) contains "$output" '"cause_id":"truncation_ends_trace","blocking":false' ;;
	6.1.* | 7.*) lacks "$output" truncation ;;
	esac
}

@test "doctor: the limits give the buffer that the kernel grants" {
	set_perf paranoid 2
	ulimit -l 1000
	run -0 as_nobody tracevet doctor --json
	contains "$output" '"aux_buffer":{"largest":1048576,"per_cpu":524288,"mapped":1048576,'
	ulimit -l 0
	set_perf mlock_kb 0
	run -1 as_nobody tracevet doctor --json
	contains "$output" '"cause_id":"locked_memory","blocking":true'
}

@test "doctor: the recorder that holds the PMU is named, also to another user" {
	set_perf paranoid 2
	start_perf -C 0
	run -1 as_nobody tracevet doctor --json
	contains "$output" "(EBUSY), probably perf (pid $perf, uid 0)."
	doctor 1
	contains "$output" "(EBUSY): perf (pid $perf, uid 0)."
	apply_fix trace
	await_perf
	records
}

@test "doctor: a recorder of one program is named, and is no obstacle" {
	start_perf --per-thread
	run -0 tracevet doctor --json
	contains "$output" "traces its own programs: perf (pid $perf, uid 0)."
}
