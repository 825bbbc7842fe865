#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Each cause is provoked for real, against the test PMU.
load ../guest

SYSCTL=/proc/sys/kernel
PMU=/sys/module/testpmu/parameters

setup_file() {
	load_test_pmu
}

teardown_file() {
	unload_modules
}

# start_perf OPTION...: returns once $perf is recording; teardown ends it.
start_perf() {
	mkfifo "$BATS_TEST_TMPDIR"/{started,stop}
	perf record -q -N -B --no-bpf-event --synth=no -e intel_pt//u "$@" -m 4,16 -o /dev/null -- \
		sh -c "cd $BATS_TEST_TMPDIR; echo >started; read -r _ <stop" 3>&- &
	read -r _ <"$BATS_TEST_TMPDIR/started"
	perf=$!
}

teardown() {
	if [ -n "${perf-}" ]; then
		echo >"$BATS_TEST_TMPDIR/stop"
		wait "$perf"
	fi
	echo 3 >$SYSCTL/perf_event_paranoid
	echo 516 >$SYSCTL/perf_event_mlock_kb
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
	run -1 as_nobody --inh-caps +perfmon --ambient-caps +perfmon tracevet doctor --json
	contains "$output" 'has CAP_PERFMON, which is not enough.","fix":"sudo sysctl kernel.perf_event_paranoid=2"'
	echo 2 >$SYSCTL/perf_event_paranoid
	run -0 as_nobody tracevet doctor --json
	contains "$output" '"cause_id":"not_installed","blocking":false'
}

@test "doctor: the limits give the buffer that the kernel grants" {
	echo 2 >$SYSCTL/perf_event_paranoid
	ulimit -l 1000
	run -0 as_nobody tracevet doctor --json
	contains "$output" '"aux_buffer":{"largest":1048576,"per_cpu":524288,"mapped":1048576}'
	ulimit -l 0
	echo 0 >$SYSCTL/perf_event_mlock_kb
	run -1 as_nobody tracevet doctor --json
	contains "$output" '"cause_id":"locked_memory","blocking":true'
}

@test "doctor: the recorder that holds the PMU is named, also to another user" {
	echo 2 >$SYSCTL/perf_event_paranoid
	start_perf -C 0
	run -1 tracevet doctor --json
	contains "$output" "(EBUSY): perf (pid $perf, uid 0)."
	run -1 as_nobody tracevet doctor --json
	contains "$output" "(EBUSY), probably perf (pid $perf, uid 0)."
}

@test "doctor: a recorder of one program is named, and is no obstacle" {
	start_perf --per-thread
	run -0 tracevet doctor --json
	contains "$output" "traces its own programs: perf (pid $perf, uid 0)."
}
