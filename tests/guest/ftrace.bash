# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Makes ftrace lose events, and tells what tracefs itself says of that. Jobs source this too.
# shellcheck disable=SC2154 # bats sets $status and $output

TRACING=/sys/kernel/tracing
INSTANCES=$TRACING/instances

# make_instance NAME: with the smallest buffers.
make_instance() {
	mkdir "$INSTANCES/$1" && echo 1 >"$INSTANCES/$1/buffer_size_kb"
}

# flood NAME [CPU]: writes more than three pages hold, even of 64 KiB.
flood() {
	taskset -c "${2:-0}" dd if=/dev/zero of="$INSTANCES/$1/trace_marker" bs=1000 count=300 status=none
}

# overfill NAME: the same where a write fails once the buffer is full.
overfill() {
	! flood "$1" 2>/dev/null && ! flood "$1" 2>/dev/null
}

clear_buffer() {
	: >"$INSTANCES/$1/trace"
}

# in_stats NAME FIGURE: the sum over that instance's CPUs.
in_stats() {
	awk -F ': ' -v figure="$2" '$1 == figure { sum += $2 } END { print sum + 0 }' \
		"$INSTANCES/$1"/per_cpu/cpu*/stats
}

# lose_while_reading NAME: as a job. Prints what was overrun, and clears that as trace-cmd does.
lose_while_reading() {
	flood "$1" 7<"$INSTANCES/$1/trace_pipe" && in_stats "$1" overrun && clear_buffer "$1"
}

# as_job SCRIPT [OPTION]...: `watch` for a shell that has these functions.
as_job() {
	watch "${@:2}" -- bash -c ". ${BASH_SOURCE[0]}; $1"
}

# The tests of `tracevet run` that both producers must pass. They need an instance named a.

fails_for_its_own_overruns() {
	as_job 'lose_while_reading a'
	equal "$status" 1
	above "$output" 0
	equal "$(counted overrun)" "$output"
	equal "$(jq -c '[.reason, (.counters[] | select(.name == "overrun") | .instance)]' "$RESULT")" \
		'["data was lost (overrun)","a"]'
}

# The job reads CPU 0 after a flight recorder has wrapped there, while another reader loses CPU 1.
passes_beside_the_overruns_of_others() {
	as_job "flood a; exec 7<$INSTANCES/a/per_cpu/cpu0/trace_pipe; flood a 1; exec 7<&-; flood a" \
		8<"$INSTANCES/a/per_cpu/cpu1/trace_pipe"
	above "$(in_stats a overrun)" 0
	equal "$status $(jq .recorders "$RESULT") $(counted overrun)" '0 1 null'
}

# trace-cmd prints each CPU's statistics into its recording.
recorded_overruns() {
	trace-cmd dump --options -i "$1" | awk '$1 == "overrun:" { sum += $2 } END { print sum + 0 }'
}

# watch_trace_cmd KIB: the workload keeps the readers stopped while it writes.
watch_trace_cmd() {
	# shellcheck disable=SC2016
	watch -- trace-cmd record --compression none -o "$BATS_TEST_TMPDIR/trace.dat" \
		-B t -b "$1" -e sched_process_exit bash -c '
		. "$0"; readers=$(<"/proc/$PPID/task/$PPID/children"); readers=${readers/$$/}
		kill -STOP $readers; flood t; kill -CONT $readers' "${BASH_SOURCE[0]}"
}

# The second recording follows the advice.
judges_trace_cmd() {
	watch_trace_cmd 8
	equal "$status $(jq -r .reason "$RESULT")" '1 data was lost (overrun)'
	equal "$(counted overrun)" "$(recorded_overruns "$BATS_TEST_TMPDIR/trace.dat")"
	[[ $(tracevet explain ftrace overrun --json) =~ record\ -b\ ([0-9]+) ]]
	watch_trace_cmd "${BASH_REMATCH[1]}"
	equal "$status $(counted overrun) $(counted readers)" '0 null 2'
	equal "$(recorded_overruns "$BATS_TEST_TMPDIR/trace.dat")" 0
}
