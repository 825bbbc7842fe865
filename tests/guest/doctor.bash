# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Holds `tracevet doctor` against stock perf in a guest, and applies the fixes that it prints.
# shellcheck disable=SC2154 # bats sets $output

EVENT=${EVENT:-intel_pt//u}
# Leaves out what is slow to emulate. With PERF_OPTIONS empty, perf is as users run it.
PERF_OPTIONS=${PERF_OPTIONS--N -B --no-bpf-event --synth=no}
AS=()

# Its timer never fires, so it writes only as a task is switched out, however busy the machine.
load_quiet_pmu() {
	load_test_pmu period_us=1000000000 "$@"
}

enter_open_folder() {
	chmod a+rx "$BATS_RUN_TMPDIR" "${BATS_TEST_TMPDIR%/*}"
	chmod a+rwx "$BATS_TEST_TMPDIR"
	cd "$BATS_TEST_TMPDIR" || return
}

# set_perf paranoid|mlock_kb VALUE
set_perf() {
	echo "$2" >"/proc/sys/kernel/perf_event_$1"
}

restore_limits() {
	set_perf paranoid 3
	set_perf mlock_kb 516
}

# run_under COMMAND...: a prefix for doctor and perf.
run_under() {
	AS=("$@")
}

# become root|nobody|CAPABILITY...: who runs doctor and perf; nobody is given the capabilities.
become() {
	local IFS=,

	case $1 in
	root) run_under ;;
	nobody) run_under as_nobody ;;
	*) run_under as_nobody --inh-caps "${*/#/+}" --ambient-caps "${*/#/+}" ;;
	esac
}

# doctor STATUS [OPTION]...: leaves the JSON in $output.
doctor() {
	run "-$1" "${AS[@]}" tracevet doctor --json "${@:2}"
	contains "$output" '{"can_trace":'
}

# fix_of CHECK: the command of that check in $output.
fix_of() {
	local pattern="\"name\":\"$1\",\"ok\":false,\"cause\":\"[^\"]*\",\"fix\":\"([^\"]*)\""

	[[ $output =~ $pattern ]] || fail "no fix for $1 in:" "$output" || return
	echo "${BASH_REMATCH[1]}"
}

# apply_fix CHECK [JOB]: the tests are root already, so they need no sudo.
apply_fix() {
	local fix

	fix=$(fix_of "$1") || return
	fix=${fix//sudo /}
	eval "${fix//JOB/${2:-true}}"
}

try_perf() {
	rm -f data
	# shellcheck disable=SC2086
	"${AS[@]}" perf record $PERF_OPTIONS -e "$EVENT" -o data "$@" -- true
}

# records [OPTION]...: perf makes a recording that holds trace and has lost nothing.
records() {
	try_perf "$@" && tracevet scan data
}

# is_refused MESSAGE [OPTION]...
is_refused() {
	local said

	! said=$(try_perf "${@:2}" 2>&1) || fail "perf recorded" || return
	contains "$said" "$1"
}

# agrees STATUS [AUX_SIZE]: doctor exits so, and perf records if that is 0 and cannot map if not.
agrees() {
	doctor "$1" ${2:+--aux-size "$2"}
	if [ "$1" = 0 ]; then
		records ${2:+-m "256K,$2"}
	else
		contains "$output" '"cause_id":"locked_memory","blocking":true'
		is_refused "Permission error mapping pages" ${2:+-m "256K,$2"}
	fi
}

# limit_between TOO_LITTLE ENOUGH [AUX_SIZE]: two values of `ulimit -l`, of which the first is kept.
limit_between() {
	ulimit -S -l "$2"
	agrees 0 "${3-}"
	ulimit -S -l "$1"
	agrees 1 "${3-}"
}

# start_perf OPTION...: returns once $perf is recording. Its job ends when it reads a line.
start_perf() {
	mkfifo -m 666 started stop
	exec {stop}<>stop
	"${AS[@]}" perf record -q -N -B --no-bpf-event --synth=no -e "$EVENT" -m 4,16 "$@" -o /dev/null -- \
		sh -c 'echo >started; read -r _' <&"$stop" 3>&- &
	read -r _ <started
	perf=$!
}

# A perf that was interrupted ends by a signal.
await_perf() {
	local status=0

	wait "$perf" || status=$?
	perf=
	((status == 0 || status > 128)) || fail "perf exited $status"
}

stop_perf() {
	[ -n "${perf-}" ] || return 0
	echo >&"$stop"
	await_perf
}
