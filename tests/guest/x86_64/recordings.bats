# SPDX-License-Identifier: GPL-2.0-only OR MIT
# `run` finds what stock perf recorded, and its advice makes the next recording whole.
load ../guest
load ../perf
load ../run

PERF=("${PERF_RECORD[@]}" --synth=no)
PT="${PERF[*]} -e intel_pt//u --per-thread -m 64,256"
FAULTS="${PERF[*]} -e page-faults -c 1"

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	read -r paranoid </proc/sys/kernel/perf_event_paranoid
	load_module
	load_test_pmu period_us=10000
}

teardown() {
	sysctl -q "kernel.perf_event_paranoid=$paranoid" kernel.perf_event_mlock_kb=516
	switch_ftrace_on
	unload_modules
}

verdicts() {
	jq -r '[.recordings[] | "\(.file | sub("[0-9]{16}$"; "N")):\(.verdict)"] | join(" ")' "$RESULT"
}

# The job has overflows in its first recording only, and does its best to hide that one.
finds_each_recording() {
	local overflow=/sys/module/testpmu/parameters/ovf_every

	echo 1 >$overflow
	$PT -o stale.data true
	watch sh -c "mkdir sub; cd sub; $PT -o gone true; rm gone; echo 0 >$overflow; cd ..
		$PT -o - true >piped; $PT -o /dev/null true"
	equal "$status $(verdicts)" '1 sub/gone:lossy piped:clean'
	equal "$(jq -c '[.recorders, .reason, (.unchecked | length)]' "$RESULT")" \
		'[3,"data was lost (ovf in sub/gone)",1]'
}

@test "run scans what the job's perf wrote, wherever it went, and no other file" {
	finds_each_recording
	watch --ignore ovf --scan stale.data --scan piped lose clean
	equal "$status $(verdicts)" '0 stale.data:lossy piped:clean'
	run -1 tracevet run --scan stale.data lose clean
	contains "$output" 'stale.data is older than the job'
	run -2 tracevet run --allow-unwatched --scan absent lose clean
	contains "$output" 'absent was not scanned'
}

@test "run scans the same through BPF, in a pid namespace too" {
	rmmod tracevet
	finds_each_recording
	run -0 unshare --pid --fork --mount-proc tracevet run sh -c "$PT -o inner true"
	contains "$output" 'inner: clean'
}

@test "run fails an empty trace, with a file or without" {
	set_test_pmu silent 1
	watch sh -c "$PT -o data true"
	equal "$status $(verdicts)" '1 data:empty'
	run -1 tracevet run sh -c "$PT -o - true | cat >/dev/null"
	contains "$output" 'nothing was recorded'
}

@test "run passes a flight recorder that is dumped, a recording in pieces, and one in a directory" {
	local dump='kill -USR2 $PPID; until set -- data.2*; [ -e "$1" ]; do sleep 0.1; done'

	watch "${PERF[@]}" -o data -e page-faults -c 1 --overwrite --switch-output=signal \
		sh -c "(while :; do /bin/true; done) & $dump; kill \$!"
	equal "$status $(verdicts) $(counted lost_records)" '0 data.N:clean data.N:clean 0'
	rm data.*
	watch sh -c "$PT -o data --switch-output=signal sh -c '$dump'; $FAULTS -o dir --threads true"
	equal "$status $(verdicts)" '0 data.N:clean data.N:clean dir/data:clean'
}

@test "run does not pass a perf whose recording it had no chance to find" {
	watch sh -c "kill -STOP \$PPID; $FAULTS -o data true; kill -CONT \$PPID"
	equal "$status" 2
	contains "$(<"$RESULT")" 'name it with --scan'
}

@test "run finds the recording of a perf that has more privilege than its user" {
	sysctl -q kernel.perf_event_paranoid=0
	chmod 666 /dev/tracevet
	mkdir -m 777 /tmp/secretive
	cd /tmp/secretive
	cp "$(command -v perf)" perf
	chgrp 1 perf && chmod g+s perf
	set_test_pmu ovf_every 1
	run as_nobody tracevet run sh -c "./${PERF[*]} -e intel_pt//u -a -m 64,64 --output=mine true; :"
	rm -r /tmp/secretive
	equal "$status" 1
	contains "$output" '(ovf in mine)'
}

@test "run takes the share of lost samples from the recording, but only if that tells of them all" {
	watch --max-loss 100% "${PERF[@]}" -o data -e page-faults -c 1 -m 1 -- bash -c "$(stalled 20)"
	equal "$status $(verdicts)" '0 data:lossy'
	watch --max-loss 100% sh -c "lose ring; $FAULTS -o data -m 1 -- bash -c '$(stalled 20)'"
	equal "$status" 1
}

# follow_advice FORKS OPTION...: with no file, the advice has only the counters to go by.
follow_advice() {
	local job=(-- bash -c "$(stalled "$1")") sizes sysctl

	shift
	sysctl -q kernel.perf_event_paranoid=2
	run -1 tracevet run "${PERF[@]}" -o /dev/null "$@" "${job[@]}"
	[[ ${output//$'\n    '/ } =~ \(perf\ record\ -m\ ([^\)]+)\).*sudo\ sysctl\ ([^$'\n']+) ]]
	sizes=${BASH_REMATCH[1]} sysctl=${BASH_REMATCH[2]}
	advice=$output
	sysctl -q "$sysctl"
	run -0 tracevet run setpriv --reuid 65534 --regid 65534 --clear-groups \
		sh -c 'ulimit -l 0; exec "$@"' - "${PERF[@]}" -o /dev/null "$@" -m "$sizes" "${job[@]}"
}

@test "the advice on a ring and on an AUX buffer starts from their real sizes, and works for anyone" {
	follow_advice 20 -e page-faults,minor-faults -c 1 -m 2
	contains "$advice" 'The ring held 8K.'
	follow_advice 60 -e page-faults,intel_pt//u --per-thread -m 128,4
	contains "$advice" 'The AUX buffer held 16K.'
	contains "$advice" '-m 512K,'
}

@test "BPF: run does not pass a job if ftrace is off before it, or for a moment during it" {
	rmmod tracevet
	switch_ftrace_off
	run -2 tracevet run lose ring
	contains "$output" 'kernel.ftrace_enabled is 0'
	switch_ftrace_on
	run -2 tracevet run sh -c 'lose clean; sysctl kernel.ftrace_enabled=0; lose ring; sysctl kernel.ftrace_enabled=1'
	run -0 tracevet run sh -c 'lose clean; sysctl kernel.ftrace_enabled=1 kernel.perf_event_mlock_kb=0516'
}
