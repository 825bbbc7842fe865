# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What stock perf records from the test PMU, judged by perf's own reading of it.
load ../guest
load ../perf

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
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

@test "scan counts what overlapping snapshots share once" {
	load_test_pmu period_us=20000
	"${PERF_RECORD[@]}" -o data -e intel_pt//u --per-thread -S -m 64,2 -- bash -c '
		for ms in 500 100 100 100; do
			end=$((${EPOCHREALTIME/.} + ms * 1000))
			while ((${EPOCHREALTIME/.} < end)); do :; done
			kill -USR2 $PPID
			((++n < 2)) || echo 1 >/sys/module/testpmu/parameters/silent
		done; sleep 0.2'
	run -0 tracevet scan --json data
	equal "$(jq '.trace | .snapshot and .bytes > 0 and .bytes < .bytes_stored' <<<"$output")" true
}
