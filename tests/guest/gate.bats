# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What `run` and `errors --check` pass and fail, for recorders of several kinds and the drivers' habits.
load guest
load run

setup_file() {
	load_module
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	[ ! -d /sys/module/testpmu ] || rmmod testpmu
}

teardown_file() {
	unload_modules
}

@test "run: the first line says whether it passed, and a pass says what it saw" {
	run -0 tracevet run sh -c 'lose open >/dev/null; lose clean >/dev/null'
	equal "${lines[0]}" 'tracevet: passed: sh exited with status 0'
	contains "${lines[1]}" 'Watched 1 recorder'
	contains "$output" 'payload was not checked for lose'
	lacks "$output" ENOENT
	run -1 tracevet run sh -c 'lose ring >/dev/null'
	equal "${lines[0]}" 'tracevet: failed: sh exited with status 0, but data was lost (lost_records)'
}

@test "run: a job in which nothing records cannot pass, though another process records for it" {
	mkfifo ask answer
	(read -r _ <ask && lose ring && echo >answer) >/dev/null 3>&- &
	run -2 tracevet run sh -c 'echo >ask; read -r _ <answer; record counter; lose open'
	contains "$output" 'no recorder was seen'
	contains "$output" container
	contains "$output" ENOENT
	lacks "$output" 'No loss'
	run -0 tracevet run --allow-unwatched true
	run -1 tracevet run --allow-unwatched lose ring
}

@test "run: a recorder that is left running was not watched to its end" {
	mkfifo ready go
	watch sh -c 'lose clean --during "echo >ready; read -r _ <go" >/dev/null 2>&1 3>&- & read -r _ <ready'
	echo >go
	equal "$status" 2
	contains "$(<"$RESULT")" 'was still running'
}

@test "loss can be ignored by name, but no limit covers a share that is unknown" {
	tracevet errors --save >before
	watch --ignore lost_records lose ring
	equal "$status $(jq -c '[.finding, .passed]' "$RESULT")" '0 [true,true]'
	run -1 tracevet run --max-loss 100% --ignore throttle lose ring
	run -0 tracevet errors --since before --check --ignore lost_records
	run -1 tracevet errors --since before --check --max-loss 100%
}

@test "a paused flight recorder is no loss, but a backward ring that fills is" {
	watch record flight
	equal "$status $output" "0 paused_records=$(counted paused_records)"
	above "$(counted paused_records)" 0
	watch record backward
	equal "$status $output" "1 lost_records=$(counted lost_records)"
}

@test "a BPF perf buffer gets advice of its own, which works" {
	run -1 tracevet run record bpf 1
	lacks "$output" 'perf record'
	[[ $output =~ Give\ it\ ([0-9]+)\ pages ]]
	run -0 tracevet run record bpf "${BASH_REMATCH[1]}"
}

@test "time off runs from a truncation until the recorder enables tracing, and counts while open" {
	load_test_pmu truncates_twice=1
	watch record stall 'tracevet errors --save >before; sleep 0.3
		! tracevet errors --since before --check >open' 'sleep 0.3'
	equal "$status $(counted aux_truncated)" '1 2'
	time_off_is "$output" "$(counted aux_off_ms)"
	contains "$(<open)" aux_off_ms
	lacks "$(<open)" 'aux_truncated  '
	run -0 tracevet run --max-loss 100% record stall 'sleep 0.1' :
	run -1 tracevet run --max-loss 0.01% record stall 'sleep 0.1' :
	[[ $output =~ aux_truncated\ +intel_pt\ +2\ +[0-9.]+%\ of\ the\ time ]]
}

@test "snapshots add no bytes and pass, and a silent PMU does not" {
	load_test_pmu
	watch record snapshot intel_pt
	equal "$status $(counted aux_bytes)" '0 0'
	lacks "$output" aux_bytes=0
	set_test_pmu silent 1
	run -1 tracevet run record trace intel_pt
	contains "$output" 'nothing was recorded'
}

@test "CoreSight: TRBE's wraps pass, and a failed start is not blamed on the buffer" {
	load_test_pmu name=cs_etm wraps=1
	watch record trace cs_etm
	equal "$status" 0
	contains "$output" "aux_collision=$(counted aux_records)"
	set_test_pmu sink_busy 1
	run -1 tracevet run record trace cs_etm
	contains "$output" 'no buffer would help'
	run -1 tracevet run --ignore aux_truncated record trace cs_etm
	contains "$output" 'nothing was recorded'
}

@test "Arm SPE: the same flag is a lost sample" {
	load_test_pmu name=arm_spe_0 collision_every=2
	run -1 tracevet run record trace arm_spe_0
	contains "$output" 'raise the period'
}
