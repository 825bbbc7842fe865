# SPDX-License-Identifier: GPL-2.0-only OR MIT
# tracevetd as the module comes and goes.
load guest
load daemon

DIR=/run/tracevet

teardown() {
	stop_daemon
	unload_modules
	rm -rf "$DIR"
}

# shows_loss SEEN: in /metrics, and to a user without privilege.
shows_loss() {
	contains "$(wget -qO - "http://127.0.0.1:$(daemon_port)/metrics")" \
		"tracevet_errors_total{domain=\"perf\",name=\"lost_records\"} ${1#*=}"$'\n' &&
		contains "$(as_nobody tracevet errors --by program --json)" \
			"\"program\":\"lose\",\"count\":${1#*=},"
}

@test "tracevetd follows the module out and in, with a new epoch each time" {
	load_module
	start_daemon --listen 0
	counts_with module
	epochs=$(header epoch)
	eventually shows_loss "$(lose ring)"

	rmmod tracevet
	if [ -e /sys/kernel/btf/vmlinux ]; then
		eventually counts_with bpf
		lacks "$epochs" "$(header epoch)"
		epochs+=$(header epoch)
		eventually shows_loss "$(lose ring --events 2)"
	else
		eventually logged "nothing is counting"
		eventually grep "module is not loaded" "$DIR/tracevet.prom"
		run -2 as_nobody tracevet errors
		contains "$output" "module is not loaded"
		contains "$output" "no BTF"
		contains "$(<"$DIR/tracevet.prom")" $'\ntracevet_up 0\n'
	fi

	load_module
	eventually counts_with module
	lacks "$epochs" "$(header epoch)"
	lacks "$(ls -l "/proc/$(<"$DIR.pid")/fd")" bpf
}

# The timer takes no reading in the time that a try lasts. tests/full has more tries.
judges_until_killed() {
	start_daemon --interval 60
	counts_with "$1"
	judges_jobs 3
	as_nobody tracevet errors --save >"$DIR.before"
	kill_daemon
	run -2 as_nobody tracevet errors --since "$DIR.before" --check
	contains "$output" "tracevetd is not running"
}

@test "through tracevetd and the module, nobody's check blames the right job or cannot tell" {
	load_module
	judges_until_killed module
}

@test "through tracevetd and BPF, nobody's check blames the right job or cannot tell" {
	[ -e /sys/kernel/btf/vmlinux ] || skip "this kernel has no BTF"
	judges_until_killed bpf
}
