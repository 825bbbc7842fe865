# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The module and BPF give one answer when they start late, and when their tables are full.
load ../guest
load ../daemon
load ../answers

DIR=/tmp/agree

setup_file() {
	sysctl -n kernel.perf_event_paranoid >"$DIR.paranoid"
	sysctl -q kernel.perf_event_paranoid=2
	mkfifo "$DIR.ready" "$DIR.go"
	cp "$(command -v lose)" /tmp/adopted
	/tmp/adopted ring --redirect --events 3 --twin --before "echo >$DIR.ready; read -r _ <$DIR.go" \
		>"$DIR.adopted" 3>&- &
	read -r <"$DIR.ready"
	load_module
	start_daemon --producer bpf
}

teardown_file() {
	stop_daemon
	sysctl -q "kernel.perf_event_paranoid=$(<"$DIR.paranoid")"
	unload_modules
}

@test "both adopt a running recorder alike, with the size of its ring" {
	echo >"$DIR.go"
	eventually test -s "$DIR.adopted"
	rows=$(rows_of adopted "$DEBUGFS/programs")
	[[ $rows == *' count='[1-9]*' ring=4096' ]]
	eventually bpf_agrees "$rows" adopted
}

@test "with a full table, both count another user's loss at once, and the rest as it closes" {
	cp "$(command -v lose)" /tmp/holder
	mkfifo "$DIR.hold"
	as_nobody /tmp/holder ring --redirect --events 100 --processes 330 --during 'echo full; read -r _' \
		<>"$DIR.hold" >"$DIR.held" 3>&- &
	local holder=$! dir

	eventually grep -q full "$DIR.held"
	lose ring --during "echo >$DIR.ready; read -r _ <$DIR.go" >"$DIR.seen" 3>&- &
	read -r <"$DIR.ready"
	rows=$(rows_of lose "$DEBUGFS/programs")
	eventually bpf_agrees "$rows"
	for dir in "$DEBUGFS" "$DIR"; do
		eventually grep 'source=lost_records .* missed=232 unfollowed=' "$dir/sources"
	done
	echo >"$DIR.go"
	echo >"$DIR.hold"
	wait $! "$holder"
	contains "$rows" " count=$(sed 's/.*=//' "$DIR.seen") "
	seen=$(tail -n 1 "$DIR.held")
	equal "$(total lost_records "$DEBUGFS/programs" program=holder)" "${seen#*=}"
	eventually grep "program=holder count=${seen#*=} " "$DIR/programs"
}

@test "BPF too finds out a free hook that never fires" {
	cp "$(command -v tracevet)" "$BATS_TEST_TMPDIR"
	LC_ALL=C sed s/security_perf_event_free/security_perf_event_read/g \
		"$(dirname "$(realpath "$(command -v tracevet)")")/tracevet-bpf.so" >"$BATS_TEST_TMPDIR/tracevet-bpf.so"
	rmmod tracevet
	run -2 "$BATS_TEST_TMPDIR/tracevet" run lose clean
	contains "$output" 'frees events without calling'
}
