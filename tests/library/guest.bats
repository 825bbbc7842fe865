# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Run in a guest by tests/vm/library.bats, on programs that it built against an installed library.
load ../guest/guest
load ../guest/perf

export LD_LIBRARY_PATH=/root/usr/lib
PATH=/root/bin:$PATH

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	started=()
}

teardown() {
	[ ${#started[@]} = 0 ] || { kill "${started[@]}" && wait "${started[@]}"; } || :
	switch_ftrace_on
	unload_modules
}

start() {
	"$@" >>log 2>&1 3>&- &
	started+=($!)
}

# What the monitor logs adds up to what the recorder was told by the kernel.
logs_loss() {
	local seen

	: >log
	seen=$(lose ring)
	above "${seen#*=}" 0
	eventually awk -v want="${seen#*=}" '$2 == "lost_records" && /program=lose: The ring held/ { sum += $3 }
		END { exit sum != want }' log
}

@test "the monitor logs real loss exactly, from the module, from BPF and from the module again" {
	load_module
	start monitor-c 1
	eventually grep -x fine log
	logs_loss
	rmmod tracevet
	eventually grep '^not fine: the counters have restarted' log
	logs_loss
	load_module
	eventually grep '^not fine: the counters have restarted' log
	logs_loss
}

@test "without privilege, the monitor says that nothing counts, and then reads tracevetd" {
	load_module
	chmod a+x /root
	start setpriv --reuid 65534 --regid 65534 --clear-groups monitor-cxx 1
	eventually grep '^not counting: .*tracevetd has no snapshot' log
	start tracevetd
	eventually grep -x 'counting with module' log
	logs_loss
}

@test "the tracer passes a whole trace, and fails an overflow, a truncation, damage and silence" {
	load_module
	load_test_pmu period_us=10000
	run -0 tracer-c
	equal "$output" "clean: $(total aux_bytes) bytes"
	set_test_pmu burst 16
	run -1 tracer-cxx 1
	contains "$output" $'\n'"aux_truncated $(total aux_truncated): "
	contains "$output" lossy:
	set_test_pmu burst 1
	set_test_pmu ovf_every 5
	run -1 tracer-static
	contains "$output" $'\novf '
	set_test_pmu bad_every 5
	run -1 tracer-c
	contains "$output" damaged:
	set_test_pmu silent 1
	run -1 tracer-c
	contains "$output" empty:
}

judges_jobs() {
	local record="${PERF_RECORD[*]} --synth=no -e intel_pt//u --per-thread -m 64,256 -o data true"

	load_test_pmu period_us=10000
	run -0 "$1" 'lose ring'
	contains "$output" $'\n'"counted ${lines[0]}"$'\n'
	contains "$output" 'status 7: data was lost (lost_records)'
	run -0 "$1" "$record"
	contains "$output" $'data: clean\nstatus 0'
	set_test_pmu ovf_every 1
	run -0 "$1" "$record; rm data"
	contains "$output" 'status 7: data was lost (ovf in data)'
}

@test "a job is judged through the module, which takes reports" {
	load_module
	judges_jobs job-c
	run -0 job-c true
	contains "$output" $'status 8: no recorder was seen in it\nreport 0'
	equal "$(total pte_nomap "$DEBUGFS/programs" program=job-c)" 20
}

@test "a job is judged through BPF by the static library too, with no fork" {
	judges_jobs job-static
	contains "$output" 'report 6'
	run -0 as_nobody job-c 'echo ran'
	contains "$output" 'status 6: '
	lacks "$output" $'ran\n'
}

@test "a feed that asks for them has the drops of the host's ring buffers" {
	run -0 feed 'drop tracepoint'
	[[ ${lines[0]} =~ =[1-9] ]]
	equal "${lines[*]:1}" "counted ${lines[0]// / counted }"
}

# Linux checks for stale flags when its last user of ftrace goes, and the runner fails on its warning.
@test "a job cannot pass if ftrace was switched off, and its hooks stay so that ftrace survives" {
	run -9 job-c 'lose clean; sysctl -q kernel.ftrace_enabled=0' 'sysctl -q kernel.ftrace_enabled=1'
	contains "$output" 'status 8: '
	load_module
	rmmod tracevet
}
