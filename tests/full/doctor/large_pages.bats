#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# On POWER, where perf maps no AUX buffer. The test PMU lets doctor's own trial map one.
load ../guest/guest
load ../guest/doctor

setup() {
	contains "$(</proc/self/smaps)" "KernelPageSize:       64 kB"
	enter_open_folder
	set_perf paranoid 2
	become nobody
}

teardown() {
	stop_perf
	unload_modules
}

@test "the largest AUX buffer is the one that the kernel grants" {
	load_quiet_pmu
	ulimit -S -l 1024
	doctor 0
	contains "$output" '"largest":2097152,"per_cpu":524288,"mapped":2097152,'
	ulimit -S -l 1023
	doctor 0
	contains "$output" '"largest":1048576,"per_cpu":524288,"mapped":1048576,'
}

@test "perf's data ring fits just when doctor says so" {
	start_perf --per-thread -m 2
	ulimit -S -l 192
	doctor 1
	contains "$output" '"name":"aux_buffer","ok":true'
	try_perf
	ulimit -S -l 191
	doctor 1
	contains "$output" '"cause_id":"locked_memory"'
	is_refused "Permission error mapping pages"
	apply_fix aux_buffer
	try_perf
}
