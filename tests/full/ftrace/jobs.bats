# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Runs inside a guest: the rarer jobs that use ftrace, and all jobs under BPF.
load ../guest/guest
load ../guest/daemon
load ../guest/run
load ../guest/ftrace

DIR=/tmp/ftrace

setup_file() {
	make_instance a
}

setup() {
	cd "$BATS_TEST_TMPDIR" && clear_buffer a
}

teardown() {
	stop_daemon
	unload_modules
}

@test "BPF: run fails a job for its own overruns" {
	fails_for_its_own_overruns
}

@test "BPF: run passes a job beside a flight recorder and another's overruns" {
	passes_beside_the_overruns_of_others
}

@test "BPF: run judges trace-cmd record as its own statistics do" {
	command -v trace-cmd || skip 'this guest has no trace-cmd'
	judges_trace_cmd
}

@test "BPF: a job that mounts tracefs itself is watched" {
	run -1 unshare -m sh -c "umount $TRACING; tracevet run -- bash -c \
		'mount -t tracefs none $TRACING; . $BATS_TEST_DIRNAME/../guest/ftrace.bash; lose_while_reading a'"
	contains "$output" 'data was lost (overrun)'
}

@test "a flight recorder that trace-cmd extracts afterwards passes" {
	command -v trace-cmd || skip 'this guest has no trace-cmd'
	load_module
	as_job 'trace-cmd start -B t -b 8 -e sched_process_exit && flood t && trace-cmd extract -B t'
	equal "$status $(counted overrun)" '0 null'
	above "$(total overrun "$DEBUGFS/errors" 'instance=t kind=unread')" 0
}

@test "the top instance has a label" {
	load_module
	as_job ": <$TRACING/trace_pipe"
	equal "$status $(jq -r '.counters[] | select(.name == "readers") | .instance' "$RESULT")" '0 top'
}

@test "a reader that outlives its job is no pass" {
	load_module
	as_job "sleep 1d <$INSTANCES/a/trace_pipe >/dev/null 2>&1 3>&- & echo \$!
		until grep -qx sleep /proc/\$!/comm; do :; done"
	kill "$output"
	eventually is_gone "$output"
	equal "$status" 2
	contains "$(jq -r .reason "$RESULT")" 'still running'
}

@test "of two jobs that read one CPU, neither passes" {
	local raw=$INSTANCES/a/per_cpu/cpu0/trace_pipe_raw older=0

	load_module
	mkfifo go
	tracevet run -- sh -c "exec <$raw; : >ready; read -r _ <go" 2>/dev/null 3>&- &
	eventually test -e ready
	as_job 'lose_while_reading a'
	echo >go
	wait $! || older=$?
	equal "$older $status" '2 1'
}

bpf_has_total() {
	equal "$(total overrun "$DIR/errors")" "$1"
}

@test "readings that race with clearings, readers and removals count each overrun once" {
	local sum=0 round

	load_module
	start_daemon --producer bpf --interval 0.05
	until [ -e stop ]; do cat "$DEBUGFS/errors" "$DEBUGFS/errors" >/dev/null; done 3>&- &
	for ((round = 0; round < 40; round++)); do
		sum=$((sum + $(lose_while_reading a)))
		((round % 8)) && continue
		make_instance b
		flood b 1
		sum=$((sum + $(in_stats b overrun)))
		rmdir "$INSTANCES/b"
	done
	: >stop
	wait $!
	equal "$(total overrun)" "$sum"
	eventually bpf_has_total "$sum"
	contains "$(<"$DEBUGFS/sources")" 'source=ftrace state=active method=kretprobe hook=ring_buffer_reset missed=0'
}

@test "the metrics show a reader's overruns as errors, and not a flight recorder's" {
	local lost

	load_module
	flood a
	clear_buffer a
	lost=$(lose_while_reading a)
	start_daemon
	contains "$(<"$DIR/tracevet.prom")" "tracevet_errors_total{domain=\"ftrace\",name=\"overrun\"} $lost"$'\n'
}
