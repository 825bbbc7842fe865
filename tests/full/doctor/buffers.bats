#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# On two CPUs with 4 KiB pages. Each limit is tried a page apart, where perf begins to fail.
load ../guest/guest
load ../guest/doctor

setup_file() {
	load_quiet_pmu "name=${EVENT%%/*}"
}

setup() {
	enter_open_folder
	set_perf paranoid 2
}

teardown() {
	stop_perf
	restore_limits
	echo 1 >/sys/devices/system/cpu/cpu1/online
}

# fix_works [AUX_SIZE]
fix_works() {
	apply_fix aux_buffer
	agrees 0 "$@"
}

@test "an ordinary user" {
	become nobody
	set_perf mlock_kb 100
	limit_between 572 576
	fix_works
}

@test "an ordinary user who can map nothing" {
	become nobody
	set_perf mlock_kb 0
	ulimit -S -l 0
	agrees 1
	apply_fix trace
	agrees 0
}

@test "CAP_PERFMON, with the smaller sizes that doctor offers" {
	become perfmon
	limit_between 8188 8192
	[[ $output =~ \'perf\ record\ -m\ ([^\']*)\'\ fits ]]
	records -m "${BASH_REMATCH[1]}"
	fix_works
}

@test "CAP_SYS_ADMIN, with the ulimit that doctor gives" {
	become sys_admin
	ulimit -S -l 0
	agrees 1
	[[ $output =~ \'ulimit\ -l\'\ to\ ([0-9]+) ]]
	ulimit -l "${BASH_REMATCH[1]}"
	agrees 0
}

@test "root in a user namespace, whom perf takes for privileged" {
	run_under as_nobody unshare --map-root-user
	limit_between 8188 8192
	fix_works
}

@test "a sysctl that only enlarges perf's data ring" {
	become perfmon
	set_perf mlock_kb 8196
	limit_between 8188 8192
	fix_works
}

@test "no limit applies with CAP_IPC_LOCK, or at a paranoia of -1" {
	ulimit -S -l 0
	become perfmon ipc_lock
	agrees 0
	set_perf paranoid -1
	become nobody
	agrees 0 32M
}

@test "a sysctl of 0 leaves even root no data ring" {
	set_perf mlock_kb 0
	doctor 1
	is_refused "failed to mmap"
	fix_works
}

@test "only the CPUs that are online count, whatever the affinity" {
	run_under as_nobody --inh-caps +perfmon --ambient-caps +perfmon taskset 1
	limit_between 8188 8192
	echo 0 >/sys/devices/system/cpu/cpu1/online
	limit_between 4092 4096
}

@test "another recorder of the user's holds part of the allowance" {
	become nobody
	start_perf --per-thread -m 256K,256K
	limit_between 256 260
	fix_works
}

@test "--aux-size, with no RLIMIT_MEMLOCK to help the fix" {
	become nobody
	limit_between 3580 3584 2M
	ulimit -S -l 0
	agrees 1 16M
	fix_works 16M
	records -m,16M
}

@test "--aux-size too large for a sysctl" {
	become nobody
	agrees 1 128M
	contains "$(fix_of aux_buffer)" prlimit
	fix_works 128M
}

@test "--aux-size larger than memory fails root" {
	doctor 1 --aux-size 4G
	contains "$output" '"cause_id":"no_memory","blocking":true'
	is_refused "failed to mmap" -m 256K,4G
}
