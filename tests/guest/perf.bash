# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Makes stock perf lose data, and asks perf what it lost, as name=value lines.

PERF_RECORD=(perf record -q -N -B --no-bpf-event)

# stalled MS: a workload that stops its recorder and stays busy, faulting pages, for that long.
stalled() {
	printf %s 'kill -STOP $PPID; end=$((${EPOCHREALTIME/.} + '"$1"'000))
		while ((${EPOCHREALTIME/.} < end)); do : "$(:)"; done; kill -CONT $PPID'
}

# Needs the test PMU, as intel_pt.
lossy_pt_recording() {
	"${PERF_RECORD[@]}" -o "$1" -e intel_pt//u --per-thread -m 64,2 -- bash -c "$(stalled 500)"
}

lossy_sampling() {
	"${PERF_RECORD[@]}" -o "$1" -e page-faults -c 1 -m 1 --call-graph dwarf,2048 -- bash -c "$(stalled 300)"
}

perf_aux_counts() {
	perf report -D -i "$1" 2>/dev/null | awk '
		/PERF_RECORD_AUX / {
			records++
			flags = index("123456789abcdef", substr($(NF - 1), length($(NF - 1))))
			truncated += flags % 2; partial += flags % 8 >= 4; collision += flags >= 8
		}
		END {
			printf "aux_records=%d\naux_truncated=%d\n", records, truncated
			printf "aux_partial=%d\naux_collision=%d\n", partial, collision
		}'
}

# As it ends, perf record reads PERF_FORMAT_LOST and stores it as the event's LOST_SAMPLES.
perf_lost_records() {
	perf report --stats -i "$1" 2>/dev/null | awk '
		/ stats:/ { in_event = !/^Aggregated/ }
		in_event && $1 == "LOST_SAMPLES" { lost += $3 }
		END { printf "lost_records=%d\n", lost }'
}
