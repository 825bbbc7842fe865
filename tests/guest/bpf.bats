# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The BPF producer. Loading it is slow in a guest, so the tests share one daemon, in order.
load guest
load daemon
load answers

DIR=/tmp/bpf

# The daemon starts while a recorder is running, one of whose events has only its mapping left.
setup_file() {
	[ -e /sys/kernel/btf/vmlinux ] || return 0
	mkfifo "$DIR.fifo"
	cp "$(command -v lose)" /tmp/early
	/tmp/early ring --twin --before "echo >$DIR.fifo; read go <$DIR.fifo" \
		--during "echo >$DIR.fifo; read go <$DIR.fifo" >"$DIR.early" 3>&- &
	read -r <"$DIR.fifo"
	start_daemon --producer bpf
}

setup() {
	[ -e /sys/kernel/btf/vmlinux ] || skip "this kernel has no BTF"
}

teardown_file() {
	switch_ftrace_on
	stop_daemon
	set_sample_rate 100000
	unload_modules
}

has_total() {
	equal "$(total "$1" "$DIR/programs" "${3-}")" "$2"
}

has_any() {
	above "$(total "$1" "$DIR/programs")" 0
}

# The crowd gathers only behind a host's first event on a task. The kernel stays ready for those
# until at least a second after the last has closed, and does not show when that is over.
crowd_is_missed() {
	sleep 1.2
	opens crowd && grep "source=open .*missed=[1-9]" "$DIR/sources"
}

@test "BPF: a recorder that was running is counted from then on, before it closes and once only" {
	echo >"$DIR.fifo"
	read -r <"$DIR.fifo"
	eventually has_any lost_records
	echo >"$DIR.fifo"
	eventually test -s "$DIR.early"
	seen=$(<"$DIR.early")
	eventually has_total lost_records "${seen#*=}" program=early
}

@test "BPF: the recorder, the module and BPF give one answer" {
	load_module
	load_lossy_pmu
	three_answers_agree
	seen=$(<"$DIR.early")
	has_total lost_records "${seen#*=}" program=early
	equal "$(grep -c 'state=active.* missed=0$' "$DIR/sources")" 6
}

@test "BPF: it agrees with the module on other kinds of recorder, and on time off" {
	record flight && record backward && record bpf 1 && record snapshot intel_pt
	seen=$(record stall 'sleep 0.3' 'sleep 0.3')
	eventually bpf_agrees "$(rows_of record "$DEBUGFS/programs")" record
	contains "$(<"$DIR/programs")" 'name=lost_records pmu=software kind=bpf program=record'
	time_off_is "$seen" "$(total aux_off_ms "$DIR/programs" program=record)"
}

@test "BPF: odd names stay text, and a user's flood of names leaves other users theirs" {
	opens names 1
	as_nobody opens names 2500
	eventually has_total EINVAL 2501
	equal "$(total EINVAL "$DIR/errors")" 2501
	eventually grep 'name=EINVAL .* uid=65534 count=2500 ' "$DIR/users"
	programs=$(<"$DIR/programs")
	equal "$(grep -c ' first=' <<<"$programs")" 2048
	contains "$programs" 'program=name1 count=1 '
	contains "$programs" 'program=early count='
	contains "$programs" 'program="a\x22b\x5cc\x0a\xff} x" count=2 '
	eventually grep -F 'program="a\"b\\x5cc\\x0a\\xff} x"} 2' "$DIR/tracevet.prom"
}

@test "BPF: kprobes own up to missed calls, and to being switched off" {
	grep -q method=kretprobe "$DIR/sources" || skip "fentry works here"
	eventually crowd_is_missed

	echo 0 >/sys/kernel/debug/kprobes/enabled
	run eventually logged "aux is unavailable: kprobes are switched off"
	echo 1 >/sys/kernel/debug/kprobes/enabled
	equal "$status" 0
	eventually grep 'source=aux state=active .*missed=[1-9]' "$DIR/sources"
}

@test "BPF: it owns up to ftrace being switched off, and afterwards to having been" {
	unload_modules
	tracevet errors --from "$DIR" --save >"$DIR.before"
	switch_ftrace_off
	eventually grep 'source=aux state=unavailable.*ftrace_enabled is 0' "$DIR/sources"
	cat "$DIR/errors" "$DIR/sources" >"$DIR.off"
	switch_ftrace_on
	eventually grep 'source=aux state=active' "$DIR/sources"
	run -2 tracevet errors --from "$DIR" --since "$DIR.before" --check
	contains "$output" missed
	run -2 tracevet errors --from "$DIR" --since "$DIR.off" --check
	contains "$output" 'at the earlier reading'
}
