# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Loading and unloading the module, and the reader without it.
load guest

setup() {
	read -r paranoid </proc/sys/kernel/perf_event_paranoid
}

teardown() {
	echo "$paranoid" >/proc/sys/kernel/perf_event_paranoid
	: >"$BATS_TEST_TMPDIR/stop"
	[ -z "${recorder-}" ] || wait
	switch_ftrace_on
	unload_modules
}

@test "a recorder that is running at load is counted from then on" {
	# The twin has no descriptor: only its mapping leads to it.
	seen=$(lose ring --twin --before 'insmod /root/tracevet.ko' --during "cat $DEBUGFS/errors >$BATS_TEST_TMPDIR/open")
	above "${seen#*=}" 0
	equal "$(total lost_records "$BATS_TEST_TMPDIR/open")" "${seen#*=}"
	equal "$(total lost_records "$DEBUGFS/programs" program=lose)" "${seen#*=}"
}

@test "events past max_events are counted as missed, and their loss when they close" {
	load_module max_events=4
	seen=$(lose ring --redirect --events 10)
	equal "$(total lost_records)" "${seen#*=}"
	contains "$(grep lost_records "$DEBUGFS/sources")" missed=6
	contains "$(tracevet errors)" 'missed 6 times'
	run -0 tracevet run --json lose clean
	lacks "$output" '"missed":6'
	run -2 tracevet run --ignore throttle lose clean --events 6
	contains "$output" 'missed 2 times'
}

@test "an event that found the table full keeps a later check from passing, until it is followed" {
	load_module max_events=4
	cd "$BATS_TEST_TMPDIR"
	lose clean --events 6 --during 'tracevet errors --save >before
		! tracevet errors --since before --check >during 2>&1'
	contains "$(<during)" 'were not being followed'
	run -0 tracevet errors --since before --check
}

@test "one user who fills the table does not hide another's loss" {
	load_module max_events=64
	cd "$BATS_TEST_TMPDIR"
	sysctl -q kernel.perf_event_paranoid=2
	mkfifo go
	as_nobody lose clean --events 70 --during 'echo full; read -r _' <>go >held 3>&- &
	eventually grep -q full held
	seen=$(lose ring --during "cat $DEBUGFS/errors >open")
	run tracevet run lose clean
	echo >go
	wait $!
	equal "$status" 0
	above "${seen#*=}" 0
	equal "$(total lost_records open)" "${seen#*=}"
}

# The kernel has a traceable function of the same length of name, which no free calls.
@test "a free hook that attaches and never fires is found out at load, and no event is followed" {
	LC_ALL=C sed s/security_perf_event_free/security_perf_event_read/ /root/tracevet.ko >"$BATS_TEST_TMPDIR/blind.ko"
	insmod "$BATS_TEST_TMPDIR/blind.ko"
	contains "$(grep lost_records "$DEBUGFS/sources")" 'frees events without calling'
	run -2 tracevet run lose ring
	contains "$output" 'lost_records was not watched'
	lacks "$(<"$DEBUGFS/errors")" lost_records
}

@test "hooks that cannot attach do not stop the load, and their counters are not shown as zero" {
	switch_ftrace_off
	load_module
	lacks "$(grep source=open "$DEBUGFS/sources")" 'kprobes are switched off'
	run -2 tracevet run lose ring
	contains "$output" 'ftrace_enabled was 0 at load'
	lacks "$output" lost_records=
	switch_ftrace_on
	equal "$(grep -c 'state=unavailable.*ftrace_enabled' "$DEBUGFS/sources")" 4
	lacks "$(<"$DEBUGFS/errors")" domain=perf
	run -2 tracevet errors --check
	contains "$output" 'Not watched'
}

@test "unloading is safe under an open file, and each load has a new epoch" {
	load_module
	tracevet errors --save >"$BATS_TEST_TMPDIR/first"
	run ! rmmod tracevet 9>/dev/tracevet
	exec 7<"$DEBUGFS/cpus" 8<"$DEBUGFS/errors" 9<"$DEBUGFS/sources"
	read -r -u 9
	rmmod tracevet
	run ! cat <&8
	contains "$output" 'Input/output error'
	exec 7<&- 8<&- 9<&-
	load_module
	run -2 tracevet errors --since "$BATS_TEST_TMPDIR/first" --check
	contains "$output" 'new epoch'
}

@test "loading and unloading is safe while recorders and readers run" {
	load_test_pmu nmi=1
	begun=$BATS_TEST_TMPDIR/begun stop=$BATS_TEST_TMPDIR/stop
	# The kernel patches its context switch whenever events on tasks begin or cease to exist. If QEMU
	# misses that, as it can while the other CPU is switching, no event runs. So the outer recorder
	# keeps one open, from before the reader starts.
	lose clean --during ": >$begun; until [ -e $stop ]; do
		lose aux && lose ring --inherit --redirect --events 8 || exit; done" >/dev/null 3>&- &
	recorder=$!
	eventually test -e "$begun"
	until [ -e "$stop" ]; do cat "$DEBUGFS/errors" || :; done &>/dev/null 3>&- &
	reader=$!
	for _ in 1 2; do
		load_module
		until grep -q 'aux_records pmu' "$DEBUGFS/errors"; do kill -0 "$recorder"; done
		rmmod tracevet
	done
	touch "$stop"
	wait "$recorder"
	wait "$reader"
}

@test "errors says whether the module, debugfs or permission is lacking" {
	run -2 tracevet errors
	contains "$output" 'module is not loaded'
	run -0 as_nobody tracevet
	contains "$output" 'module is not loaded'
	load_module
	run -2 as_nobody tracevet errors
	contains "$output" 'no permission'
	run -2 unshare -m sh -c 'umount -l /sys/kernel/debug && tracevet errors'
	contains "$output" 'debugfs is not mounted'
}

@test "errors --since, --interval, --check and --from follow the loss" {
	load_module
	lose ring >/dev/null
	cp -r "$DEBUGFS" "$BATS_TEST_TMPDIR/saved"
	run -1 tracevet errors --from "$BATS_TEST_TMPDIR/saved" --check
	run -0 tracevet errors --since "$BATS_TEST_TMPDIR/saved/errors" --check

	exec 9< <(exec tracevet errors --interval 0.2 --check --json 3>&-)
	read -r -u 9
	echo 'pt ovf 7' >/dev/tracevet
	equal "$(jq -sc '[.[].counters[] | select(.count > 0) | [.name, .count]]' <&9)" '[["ovf",7]]'
}
