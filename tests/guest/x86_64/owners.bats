# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Who lost what, from the module and from BPF. The tests share one daemon, in order.
# shellcheck disable=SC2154 # bats sets $stderr
load ../guest
load ../daemon
load ../owners

DIR=/run/tracevet
WORK=/tmp/owners

setup_file() {
	cp /proc/sys/kernel/perf_event_paranoid /tmp/paranoid
	sysctl -q kernel.perf_event_paranoid=2
	mkdir -m 777 "$WORK"
	load_module
	start_default_daemon --producer bpf --jobs 2
}

setup() {
	cd "$WORK" || return
}

teardown() {
	mount -o remount,hidepid=0 /proc
	mount -o remount,mode=700 /sys/kernel/debug
}

teardown_file() {
	cp /tmp/paranoid /proc/sys/kernel/perf_event_paranoid
	stop_daemon
	unload_modules
	remove_cgroups
	rm -r "$WORK" "$DIR"
}

@test "owners: three recorders in three cgroups are told apart, after the cgroups have gone" {
	local odd=$'/ci/b "x"\e[1m' long

	printf -v long /ci/%0250d/%0200d 1 2
	tracevet errors --save >before
	a=$(in_cgroup /ci/a lose ring)
	b=$(in_cgroup "$odd" as_nobody lose ring --inherit)
	c=$(in_cgroup "$long" lose ring --events 2)
	in_cgroup /ci/clean lose clean
	remove_cgroups
	a=${a#*=} b=${b#*=} c=${c#*=}
	await_reading
	for from in "$DEBUGFS" "$DIR"; do
		adds_up "$from"
		equal "$(rows_by user "$from" 'map([.uid, .count])')" "[[0,$((a + c))],[65534,$b]]"
		equal "$(rows_by cgroup "$from" 'map([.cgroup, .count])')" \
			'[["'"${long%/*}\",$c],[\"/ci/a\",$a],"'["/ci/b \"x\"\u001b[1m",'"$b]]"
		equal "$(rows_by recorder "$from" 'map(select(.uid == 65534)) |
			[(map(.count) | add), (map([.program, .pmu, .ring, .live, .cpu < 2 and .cpu != null,
				.pid > 1, .first > 0 and .first <= .last]) | unique)]')" \
			"[$b,"'[["lose","software",4096,false,true,true,true]]]'
	done
	run -1 tracevet errors --by user --since before --check
	[[ $output =~ 65534\ +nobody\ +$b\  ]]
	contains "$(tracevet errors --by cgroup)" '/ci/b "x"\x1b[1m'
}

@test "owners: a recorder is listed while it lives, and afterwards only if it lost something" {
	lose clean --during "echo \$PPID >pid; cat $DEBUGFS/recorders >module
		/usr/bin/setpriv --reuid 65534 tracevet errors --by recorder >text; cat $DIR/.recorders.private >bpf"
	for file in module bpf; do
		contains "$(grep " pid=$(<pid) " $file)" ' live=1 count=0 ring=4096'
	done
	[[ $(<text) =~ \ $(<pid)\ +lose\ .*\ live ]]
	await_reading
	lacks "$(cat "$DEBUGFS/recorders" "$DIR/recorders")" " pid=$(<pid) "
}

@test "owners: other users learn no more than /proc tells them" {
	run -0 as_nobody tracevet errors --by recorder --json
	contains "$output" '"cgroup":"/ci/a"'
	equal "$(jq '[.counters[] | select(.pid) | .ring, .cpu | values] | length' <<<"$output")" 0
	mount -o remount,mode=755 /sys/kernel/debug
	run ! as_nobody cat "$DEBUGFS/recorders"
	contains "$output" 'Permission denied'
	contains "$(as_nobody tracevet errors --by cgroup)" /ci/a
	mount -o remount,mode=700 /sys/kernel/debug

	mount -o remount,hidepid=2 /proc
	await_reading
	adds_up "$DIR"
	run -1 grep -E 'lose|/ci/|uid=[0-9]' "$DIR"/*
	equal "$(stat -c %a "$DIR"/.*.private | uniq)" 600
	contains "$(tracevet errors --from "$DIR" --by cgroup)" /ci/a
	run -2 as_nobody tracevet run --cgroup /ci true
	contains "$output" hidepid

	mount -o remount,hidepid=0 /proc
	await_reading
	equal "$(echo "$DIR"/.*.private)" "$DIR/.recorders.private"
}

# The job only asks another process, as it would a runtime's daemon, to run "$1" in a cgroup.
serve_containers() {
	local cgroup command

	while read -r cgroup command <ask && [ "$cgroup" ]; do
		in_cgroup "$cgroup" sh -c "$command" >>served
		echo >answer
	done
}

# judges_containers RUN...: the cgroup does not exist yet, and its neighbour's name starts alike.
judges_containers() {
	: >served
	run -1 "$@" --json --cgroup /sys/fs/cgroup/pod/ sh -c '
		for each in "/pod/c lose ring" "/pod2 lose ring --events 3"; do
			echo $each >ask; read _ <answer
		done'
	equal "lost_records=$(jq '[.counters[] | select(.name == "lost_records").count] | add' <<<"$output")" \
		"$(head -n 1 served)"
	equal "$(jq .recorders <<<"$output")" 1
	remove_cgroups
}

@test "run --cgroup: it counts a container that another process starts, and not its neighbour" {
	mkfifo -m 666 ask answer
	serve_containers 3>&- &
	judges_containers tracevet run
	judges_containers as_nobody tracevet run
	run -0 tracevet run --cgroup pod sh -c 'echo /pod lose clean >ask; read _ <answer'
	run -2 tracevet run --cgroup /po sh -c 'echo /pod lose ring >ask; read _ <answer'
	contains "$output" 'no recorder was seen in it or in the cgroup /po'
	echo >ask
	wait $!

	# A descendant that is in the cgroup too counts once.
	run -1 --separate-stderr in_cgroup /pod tracevet run --json --cgroup /pod lose ring
	contains "$stderr" "\"count\":${output#*=},"
	run -2 unshare --cgroup tracevet run --cgroup /pod true
	contains "$output" cgroupns
}

# It loses some before the job, and the rest while the job waits for it to end.
joins_late() {
	in_cgroup /old lose ring --before 'echo $PPID >ask; read _ <answer' >seen 3>&- &
	read -r pid <ask
	run -1 "$@" --json --cgroup /old sh -c "echo >answer; while [ -e /proc/$pid ]; do sleep 0.1; done"
	wait $!
	equal "$(jq -c '[.recorders, ([.counters[] | select(.name == "lost_records").count] | add)]' <<<"$output")" \
		"[1,$(cut -d = -f 2 seen)]"
}

@test "run --cgroup: a recorder that was running counts from the job's start" {
	joins_late tracevet run
	joins_late as_nobody tracevet run
}

@test "run: through tracevetd, a user's clean recording passes beside root's loss, and is scanned" {
	as_nobody tracevet run --json --output result.json perf record -q -N -B --no-bpf-event \
		--synth=no -e page-faults:u -c 1 sh -c 'echo >ask; read _ <answer' 3>&- &
	read -r _ <ask
	lose ring
	echo >answer
	wait $!
	equal "$(jq -c '[.recorders, .recordings[].verdict]' result.json)" '[1,"clean"]'
}

is_idle() {
	! pidof tracevetd-job
}

@test "run: tracevetd counts with the module too, refuses jobs past its limit, and owns up to dying" {
	signal_daemon TERM
	eventually flock -n "$DIR/.tracevetd.lock" true
	eventually is_idle
	start_default_daemon --jobs 1
	run -1 --separate-stderr as_nobody tracevet run --json lose ring
	contains "$stderr" "\"count\":${output#*=},"
	eventually is_idle
	run -2 as_nobody tracevet run tracevet run lose clean
	contains "$output" 'counting 1 jobs already'
	eventually is_idle

	as_nobody tracevet run lose clean --during 'echo >ask; read _ <answer' 2>said 3>&- &
	read -r _ <ask
	kill -9 "$(pidof tracevetd-job)"
	eventually is_idle
	echo >answer
	wait $! || status=$?
	contains "$status $(<said)" '2 tracevet: failed'
	contains "$(<said)" 'has stopped counting'
	stop_daemon
}
