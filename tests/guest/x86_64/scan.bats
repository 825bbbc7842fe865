# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What stock perf records from the test PMU, judged by perf's own reading of it.
load ../guest
load ../perf

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	paranoid=$(</proc/sys/kernel/perf_event_paranoid)
}

teardown() {
	sysctl -q "kernel.perf_event_paranoid=$paranoid" kernel.perf_event_mlock_kb=516
	unload_modules
}

# perf_packets FILE: how many PSB, OVF and TIP packets perf lists.
perf_packets() {
	perf report -D -i "$1" 2>/dev/null |
		awk '/ PSB *$/ { psb++ } / OVF *$/ { ovf++ } / TIP 0x/ { tip++ }
			END { printf "[%d,%d,%d]\n", psb, ovf, tip }'
}

@test "scan finds the losses and packets that perf does, and --report counts them" {
	load_module
	load_test_pmu period_us=10000 partial_every=3 collision_every=4 ovf_every=2
	lossy_pt_recording data
	run -1 tracevet scan --json --report data
	equal "$(jq -r '.perf | to_entries[] | select(.key[:3] == "aux") | "\(.key)=\(.value)"' <<<"$output")" \
		"$(perf_aux_counts data)"
	equal "$(jq -c '[.verdict, .trace.bytes_missing], (.pt.packets | [.psb, .ovf, .tip // 0])' <<<"$output")" \
		'["lossy",0]'$'\n'"$(perf_packets data)"
	above "$(total ovf)" 0
	contains "$output" "\"overflows\":$(total ovf),"
}

@test "scan reads per-CPU trace from a pipe, and finds bad bytes" {
	load_test_pmu period_us=10000
	"${PERF_RECORD[@]}" -o - -e intel_pt//u -- bash -c "$(stalled 10)" >data
	run -0 tracevet scan --json - < <(cat data)
	contains "$output" '"psb":'
	echo 2 >/sys/module/testpmu/parameters/bad_every
	"${PERF_RECORD[@]}" -o data -e intel_pt//u -- bash -c "$(stalled 10)"
	run -1 tracevet scan data
	contains "$output" "data: damaged"
	contains "$output" pte_bad_opc
}

@test "scan calls a silent PMU's recording empty, and snapshots of which none was taken" {
	load_test_pmu period_us=10000
	"${PERF_RECORD[@]}" -o untaken -e intel_pt//u --per-thread -S -- true
	echo 1 >/sys/module/testpmu/parameters/silent
	"${PERF_RECORD[@]}" -o silent -e intel_pt//u,page-faults -- true
	run -1 tracevet scan untaken silent
	contains "$output" "2 recordings: 0 clean, 2 empty"
}

# follow_advice FILE: does what scan says, and records again as an ordinary user.
follow_advice() {
	local sysctl next

	run -1 tracevet scan --json "$1"
	{ read -r sysctl && read -r next; } < <(jq -r '.next_sysctl // "", .next_command' <<<"$output")
	eval "${sysctl#sudo }"
	as_nobody bash -c "$next"
	run -0 tracevet scan "$1"
}

@test "scan's advice makes an ordinary user's bursty samples and trace whole" {
	chmod -R a+rwx "$BATS_RUN_TMPDIR"
	sysctl kernel.perf_event_paranoid=2
	ulimit -l 0
	as_nobody "${PERF_RECORD[@]}" -o samples -e page-faults:u -c 1 -m 1 -- bash -c "$(stalled 10)"
	follow_advice samples
	# The timer never fires, so the job's switches decide how much is traced, and not the host's load.
	load_test_pmu period_us=1000000000 burst=4
	as_nobody "${PERF_RECORD[@]}" -o trace -e intel_pt//u --per-thread -T -m 64,16 -- bash -c "$(stalled 40)"
	follow_advice trace
	above "$(</proc/sys/kernel/perf_event_mlock_kb)" 516
}

@test "scan --report counts the errors that perf's decoder stored" {
	load_module
	load_test_pmu period_us=10000 ovf_every=2
	"${PERF_RECORD[@]}" -o data -e intel_pt//u --per-thread -- bash -c "$(stalled 3)"
	perf inject --itrace=e -i data -o injected
	stored=$(perf report --stats -i injected 2>/dev/null | awk '$1 == "AUXTRACE_ERROR" { print $3; exit }')
	above "$stored" 0
	run -1 tracevet scan --report injected
	equal "$(tracevet errors --json | jq '[.counters[] | select(.domain == "itrace").count] | add')" "$stored"
}

@test "scan counts what overlapping snapshots share once" {
	# It writes at each switch of task, so the ring wraps before the first snapshot.
	load_test_pmu period_us=20000 burst=3
	"${PERF_RECORD[@]}" -o data -e intel_pt//u --per-thread -S -m 64,2 -- bash -c '
		for _ in {1..8}; do : "$(:)"; done
		for n in 1 2 3 4; do
			size=$(stat -c %s data)
			kill -USR2 $PPID
			until (($(stat -c %s data) >= size + 8192)); do :; done
			((n < 2)) || echo 1 >/sys/module/testpmu/parameters/silent
		done'
	run -0 tracevet scan --json data
	equal "$(jq '.trace | .snapshot and .bytes > 0 and .bytes < .bytes_stored' <<<"$output")" true
}
