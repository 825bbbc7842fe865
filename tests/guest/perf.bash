# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Makes stock perf lose data, and asks perf what it lost, as name=value lines.

PERF_RECORD=(perf record -q -N -B --no-bpf-event)

# stalled FORKS: a workload that stops its recorder and then keeps busy, faulting pages.
stalled() {
	printf %s 'kill -STOP $PPID; for ((i = 0; i < '"$1"'; i++)); do : "$(:)"; done; kill -CONT $PPID'
}

# Needs the test PMU, as intel_pt. It writes at each switch of task, and 16 writes fill the buffer.
lossy_pt_recording() {
	"${PERF_RECORD[@]}" -o "$1" -e intel_pt//u --per-thread -m 64,2 -- bash -c "$(stalled 40)"
}

# The ring is one page.
lossy_sampling() {
	local page_kib

	page_kib=$(awk '/^KernelPageSize/ { print $2; exit }' /proc/self/smaps)
	"${PERF_RECORD[@]}" -o "$1" -e page-faults -c 1 -m 1 --data --sample-cpu -- \
		bash -c "$(stalled $((20 + 2 * page_kib)))"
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
