# SPDX-License-Identifier: GPL-2.0-only OR MIT
# tracevetd where the architecture makes no difference.
load ../guest
load ../daemon

DIR=/run/tracevet

setup() {
	mkdir -p "$DIR"
	mount -t tmpfs -o size=256k,mode=755 tmpfs "$DIR"
	load_module
}

teardown() {
	stop_daemon
	unload_modules
	while umount "$DIR" 2>/dev/null; do :; done
	rmdir "$DIR"
	rm -f "$DIR.pmus"
	echo 1 >/sys/devices/system/cpu/cpu1/online
}

metrics_have() {
	contains "$(wget -qO - "http://127.0.0.1:$(daemon_port)/metrics")" "$1"
}

clock_has_passed() {
	above "$EPOCHSECONDS" "$1"
}

# pmus_are TEXT [COMMAND]...: the series of the PMUs, from a new reading or from the command.
pmus_are() {
	local text

	[ $# -gt 1 ] || set -- "$1" as_nobody tracevet errors --check --prometheus
	text=$("${@:2}" | sed -n 's/^tracevet_\(pmu_\|can_trace\)/\1/p')
	equal "$text" "$1"
}

# cannot_trace: the series that doctor's first cause makes.
cannot_trace() {
	tracevet doctor --json |
		jq -r 'first(.checks[].cause_id // empty) | "can_trace{pmu=\"intel_pt\",cause_id=\"\(.)\"} 0"'
}

HAS_PT=$'pmu_info{pmu="intel_pt"} 1\n'
TRACES=$HAS_PT'can_trace{pmu="intel_pt"} 1'

@test "the metrics follow a PMU that comes, fails and goes, and readings leave it alone" {
	local absent records

	absent=$(cannot_trace)
	start_daemon --interval 60
	pmus_are "$absent"
	load_test_pmu
	pmus_are "$TRACES"
	records=$(total aux_records)
	above "$records" 0
	pmus_are "$TRACES"
	pmus_are "$TRACES" tracevet errors --prometheus --from "$DIR"
	equal "$(total aux_records)" "$records"
	tracevet errors --check

	rmmod testpmu
	load_test_pmu silent=1
	pmus_are "$HAS_PT$(cannot_trace)"
	rmmod testpmu
	pmus_are "$absent"
}

@test "without the daemon, errors tries a PMU once and remembers the verdict" {
	local records

	load_test_pmu
	pmus_are "$TRACES" tracevet errors --prometheus
	records=$(total aux_records)
	above "$records" 0
	pmus_are "$TRACES" tracevet errors --prometheus
	equal "$(total aux_records)" "$records"
}

# A daemon that published by itself would free and take room while the disk is filled and looked at.
@test "a full disk leaves the last good files, and /metrics fresh" {
	tracevet report pt ovf 5
	start_daemon --listen 0 --interval 60
	run ! cp /dev/zero "$DIR/filler"
	tracevet report pt ovf 2
	refresh_daemon
	eventually logged "No space left on device"
	eventually metrics_have 'name="ovf"} 7'
	equal "$(total ovf "$DIR/errors")" 5
	contains "$(<"$DIR/tracevet.prom")" 'name="ovf"} 5'
	contains "$(tail -n 1 "$DIR/tracevet.prom")" "tracevet_program_paused_records_total counter"
	lacks "$(ls -A "$DIR")" .new
	run -2 as_nobody tracevet errors --check
	contains "$output" "failed to put a fresh reading"

	rm "$DIR/filler"
	tracevet report pt ovf 1
	refresh_daemon
	eventually logged "up to date again"
	eventually grep -F 'name="ovf"} 8' "$DIR/tracevet.prom"
}

@test "errors prints the daemon's text, shows a snapshot's age and refuses a stale one" {
	tracevet report ipt pte_bad_opc 3
	# These files stay fresh for three minutes, and those of a short interval for 15 s.
	start_default_daemon
	tracevet report pt ovf 1
	eventually clock_has_passed "$(header time)"
	contains "$(as_nobody tracevet errors)" ovf
	stop_daemon
	equal "$(tracevet errors --prometheus | grep -v ^tracevet_read_)" \
		"$(grep -v ^tracevet_read_ "$DIR/tracevet.prom")"
	run -0 as_nobody tracevet errors
	contains "$output" pte_bad_opc
	[[ $output =~ [0-9]+\ s\ (old|ago) ]] || fail "no age in: $output"

	start_daemon
	stop_daemon
	sed -i "1s/ time=[0-9]*/ time=$((EPOCHSECONDS - 20))/" "$DIR/errors"
	run -2 as_nobody tracevet errors
	contains "$output" stale
}

@test "a read-only mount gives fresh readings, and a daemon with nothing to read gives none" {
	start_daemon --producer module --interval 60
	as_nobody tracevet errors --save >"$DIR.before"
	tracevet report pt ovf 3
	mount -o bind "$DIR" "$DIR"
	mount -o remount,bind,ro "$DIR"
	run ! touch "$DIR/file"
	run -1 as_nobody tracevet errors --since "$DIR.before" --check
	contains "$output" ovf

	rmmod tracevet
	run -2 as_nobody tracevet errors --since "$DIR.before" --check
	contains "$output" "nothing is being counted: the tracevet module is not loaded"
}

@test "the number of series does not follow the number of CPUs" {
	echo 0 >/sys/devices/system/cpu/cpu1/online
	start_daemon
	one=$(<"$DIR/tracevet.prom")
	contains "$one" 'tracevet_cpus{core_type="0"} 1'
	echo 1 >/sys/devices/system/cpu/cpu1/online
	refresh_daemon
	eventually grep -F 'tracevet_cpus{core_type="0"} 2' "$DIR/tracevet.prom"
	equal "$(wc -l <"$DIR/tracevet.prom")" "$(wc -l <<<"$one")"
}

# The timer would take longer than the test waits.
@test "the daemon notices the module without its timer" {
	rmmod tracevet
	start_daemon --producer module --interval 60
	load_module
	PATIENCE=45 eventually counts_with module
}
