# SPDX-License-Identifier: GPL-2.0-only OR MIT
# ftrace's loss. The module and BPF count side by side, and the tests share them, in order.
load guest
load daemon
load run
load ftrace

DIR=/tmp/ftrace
KPROBES=/sys/kernel/debug/kprobes/enabled

has_bpf() {
	[ -e /sys/kernel/btf/vmlinux ]
}

# The producers start after some loss, and while a reader is there.
setup_file() {
	make_instance a
	flood a
	sleep 1d 7<"$INSTANCES/a/trace_pipe" >/dev/null 2>&1 3>&- &
	echo $! >"$DIR.reader"
	eventually grep -qx sleep "/proc/$!/comm"
	load_module
	! has_bpf || start_daemon --producer bpf --interval 60
}

teardown_file() {
	echo 1 >"$KPROBES"
	kill "$(<"$DIR.reader")" 2>/dev/null || :
	stop_daemon
	unload_modules
	rmdir "$INSTANCES"/*
}

# rows_are FILE NAME ROWS: ROWS has a line of labels and count for each row of that counter.
rows_are() {
	equal "$(sed -n "s/^domain=ftrace name=$2 \(.* count=[0-9]*\).*/\1/p" "$1" | sort)" "$3"
}

# both_count NAME ROW...
both_count() {
	local rows

	printf -v rows '%s\n' "${@:2}"
	rows_are "$DEBUGFS/errors" "$1" "${rows%$'\n'}"
	! has_bpf || { refresh_daemon && eventually rows_are "$DIR/errors" "$1" "${rows%$'\n'}"; }
}

# so_far [LABEL]: the overruns of instance a, with or without the label.
so_far() {
	total overrun "$DEBUGFS/errors" "instance=a${1:+ $1}"
}

@test "ftrace: a reader that was there at the start has the overruns from then on" {
	local before

	before=$(in_stats a overrun)
	flood a
	flood a 1
	both_count overrun "instance=a count=$(($(in_stats a overrun) - before))"
	above "$(total overrun "$DEBUGFS/programs" program=sleep)" 0
	run -1 tracevet errors --check
	contains "$output" 'Enlarge the buffer'
	kill "$(<"$DIR.reader")"
	eventually is_gone "$(<"$DIR.reader")"
}

@test "ftrace: what nobody reads is no finding, and no clearing, resizing or snapshot hides it" {
	local read sum=0 step

	read=$(so_far)
	clear_buffer a
	save before
	for step in 'trace' 'per_cpu/cpu0/trace' 'trace_clock local' 'snapshot 1' 'snapshot 0'; do
		flood a
		sum=$((sum + $(in_stats a overrun)))
		[ "$step" != 'snapshot 0' ] || clear_buffer a
		echo "${step#* }" >"$INSTANCES/a/${step% *}"
		equal "$step: $(in_stats a overrun)" "$step: 0"
	done
	echo 512 >"$INSTANCES/a/buffer_size_kb"
	flood a
	echo 1 >"$INSTANCES/a/buffer_size_kb"
	above "$(in_stats a overrun)" 0
	sum=$((sum + $(in_stats a overrun)))
	both_count overrun "instance=a count=$read" "instance=a kind=unread count=$sum"
	tracevet errors --since "$BATS_TEST_TMPDIR/before" --check
}

@test "ftrace: dropped events are counted, and stay when their instance has gone" {
	local read all

	make_instance b
	echo 0 >"$INSTANCES/b/options/overwrite"
	overfill b 7<"$INSTANCES/b/per_cpu/cpu0/trace_pipe_raw"
	read=$(in_stats b 'dropped events')
	overfill b
	all=$(in_stats b 'dropped events')
	rmdir "$INSTANCES/b"
	both_count dropped "instance=b count=$read" "instance=b kind=unread count=$((all - read))"
}

@test "ftrace: a raw reader that the clearing process forks late has the loss since the clearing" {
	local read unread

	read=$(($(so_far) - $(so_far kind=unread))) unread=$(so_far kind=unread)
	clear_buffer a
	flood a
	(: <"$INSTANCES/a/per_cpu/cpu0/trace_pipe_raw")
	both_count overrun "instance=a count=$((read + $(in_stats a overrun)))" \
		"instance=a kind=unread count=$unread"
}

@test "ftrace: run fails a job for its own overruns, unless they are ignored" {
	clear_buffer a
	fails_for_its_own_overruns
	as_job 'lose_while_reading a' --ignore overrun
	equal "$status $(jq .finding "$RESULT")" '0 true'
}

@test "ftrace: run passes a job beside a flight recorder and another's overruns" {
	passes_beside_the_overruns_of_others
}

@test "ftrace: run judges trace-cmd record as its own statistics do" {
	command -v trace-cmd || skip 'this guest has no trace-cmd'
	judges_trace_cmd
}

@test "ftrace: with kprobes off, a job that reads ftrace does not pass, and any other does" {
	as_job "exec 7<$INSTANCES/a/trace_pipe; echo 0 >$KPROBES; flood a; clear_buffer a; echo 1 >$KPROBES"
	equal "$status" 2
	contains "$(jq -r .reason "$RESULT")" 'ftrace was not fully watched'
	echo 0 >"$KPROBES"
	watch --ignore lost_records -- lose ring
	equal "$status" 0
	contains "$(sources ftrace)" 'kprobes are switched off'
	run -0 tracevet
	contains "$output" $'  ftrace\n    kprobes are switched off'
}
