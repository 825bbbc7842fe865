#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
load ../guest/guest
load ../guest/doctor

# It overfills the buffer, and keeps its CPU until the recorder has emptied that and sleeps again.
# Then it is switched out 100 times, each of which makes a record while tracing is on.
job() {
	local burst=/sys/module/testpmu/parameters/burst before written state

	{ read -r _ && read -r _ before; } <"/proc/$PPID/io"
	echo 256 >$burst
	until { read -r _ && read -r _ written; } <"/proc/$PPID/io" && ((written > before + 60000)); do
		:
	done
	echo 1 >$burst
	until read -r _ _ state _ <"/proc/$PPID/stat" && [ "$state" = S ]; do :; done
	for _ in {1..100}; do : "$(:)"; done
}

records_after_truncation() {
	taskset 1 perf record -q -N -B --no-bpf-event -e "$EVENT" --per-thread -m 256K,64K -o data -- \
		taskset 2 chrt -f 1 bash -c "$(declare -f job); job"
	perf report -D -i data 2>/dev/null |
		awk '/PERF_RECORD_AUX / { after += seen; seen = seen || /\[T/ } END { print seen ? after : "none" }'
}

@test "the warning is given just where tracing can stay off" {
	local least=100 after

	enter_open_folder
	load_test_pmu period_us=50000
	# A job that is switched out early escapes the fault, so the worst of several tries counts.
	for _ in {1..5}; do
		after=$(records_after_truncation)
		echo "# $(uname -r): $after records after the first truncation" >&3
		[ "$after" -ge "$least" ] || least=$after
	done
	doctor 0
	if [ "$least" -lt 50 ]; then
		contains "$output" '"cause_id":"truncation_ends_trace","blocking":false'
	else
		lacks "$output" truncation
	fi
}
