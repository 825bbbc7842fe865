# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The module's counts, against what the recorder saw.
load guest

setup_file() {
	load_module
	load_test_pmu nmi=1 partial_every=3 collision_every=5 lost_every=4 \
		"log_lost_samples=$(address_of perf_log_lost_samples)"
	set_sample_rate 1000
}

teardown_file() {
	set_sample_rate 100000
	unload_modules
}

# counted LOSE_ARGUMENT...: something is lost, and the counts agree while the events are open and
# after they have closed.
counted() {
	local dir=$BATS_TEST_TMPDIR

	save before
	seen=$(lose "$@" --during "cat $DEBUGFS/errors >$dir/open")
	[[ $seen =~ ^[a-z_]+=[1-9] ]] || fail "nothing was lost: $seen"
	agree "$seen" "$dir/before" "$dir/open"
	agree "$seen" "$dir/before" "$DEBUGFS/errors"
}

@test "every source is active and has missed nothing" {
	equal "$(grep -c 'state=active.* missed=0$' "$DEBUGFS/sources")" 7
}

@test "lost records equal PERF_FORMAT_LOST: plain, inherited and redirected events" {
	counted ring
	counted ring --inherit
	counted ring --redirect --events 5
	counted ring --inherit --redirect --events 3
}

@test "lost records equal PERF_FORMAT_LOST with 10,000 events open" {
	counted ring --redirect --events 100 --processes 100
	contains "$(grep lost_records "$DEBUGFS/sources")" missed=0
}

@test "a recorder that loses nothing adds nothing" {
	save before
	equal "$(lose clean)" lost_records=0
	agree lost_records=0 "$BATS_TEST_TMPDIR/before" "$DEBUGFS/errors"
}

@test "AUX records, bytes and flags, and hardware sample loss, are counted on their PMU" {
	local start=$EPOCHSECONDS

	counted aux
	lacks "${seen%lost_records=0}" '=0'
	equal "$(total aux_partial '' pmu=intel_pt)" "$(total aux_partial)"
	[[ $(grep aux_truncated "$DEBUGFS/errors") =~ last=([0-9]+) ]]
	above "${BASH_REMATCH[1]}" $((start - 60))
}

@test "throttling is counted" {
	counted throttle
	above "$(total throttle '' pmu=software)" 4
}

@test "failed opens from 64 threads are counted by errno" {
	save before
	agree "$(lose open --events 640)" "$BATS_TEST_TMPDIR/before" "$DEBUGFS/errors"
	contains "$(grep source=open "$DEBUGFS/sources")" missed=0
}

@test "counts are exact beside a busy unrelated kprobe" {
	local tracing=/sys/kernel/tracing hits=0 before

	echo 'p:busy vfs_read' >$tracing/kprobe_events
	echo 1 >$tracing/events/kprobes/busy/enable
	# The less time the recorder gets to run, the fewer hits a round has.
	while ((hits <= 500)); do
		counted aux
		counted throttle
		before=$hits
		read -r _ hits _ <$tracing/kprobe_profile
		above "$hits" "$before"
	done
	echo 0 >$tracing/events/kprobes/busy/enable
	echo >$tracing/kprobe_events
}

@test "switching kprobes off is said, and stops none of the perf counters" {
	echo 0 >/sys/kernel/debug/kprobes/enabled
	run grep source=open "$DEBUGFS/sources"
	counted aux
	echo 1 >/sys/kernel/debug/kprobes/enabled
	contains "$output" 'state=unavailable'
	contains "$output" 'kprobes are switched off'
	contains "$(grep source=open "$DEBUGFS/sources")" state=active
}

@test "totals stand when the CPU that counted them goes offline" {
	taskset -c 0 lose aux >/dev/null
	save before
	seen=$(taskset -c 1 lose aux)
	echo 0 >/sys/devices/system/cpu/cpu1/online
	save offline
	echo 1 >/sys/devices/system/cpu/cpu1/online
	agree "$seen" "$BATS_TEST_TMPDIR/before" "$BATS_TEST_TMPDIR/offline"
	agree "$seen" "$BATS_TEST_TMPDIR/before" "$DEBUGFS/errors"
}

@test "loss goes to the recorder, and odd bytes in its name stay text" {
	local name=$'a "b"\n\e[1m\xff'

	ln -s "$(command -v lose)" "$BATS_TEST_TMPDIR/$name"
	seen=$("$BATS_TEST_TMPDIR/$name" ring --inherit)
	contains "$(<"$DEBUGFS/programs")" 'program="a \x22b\x22\x0a\x1b[1m\xff" count='"${seen#*=} "
	contains "$(tracevet errors --by program)" 'a "b"\x0a\x1b[1m\xff'
	contains "$(tracevet errors --by program --json)" '"program":"a \"b\"\u000a\u001b[1m\\xff"'
}

@test "stock perf's own count of lost records is the module's" {
	load perf
	save before
	lossy_sampling "$BATS_TEST_TMPDIR/data"
	seen=$(perf_lost_records "$BATS_TEST_TMPDIR/data")
	above "${seen#*=}" 0
	agree "$seen" "$BATS_TEST_TMPDIR/before" "$DEBUGFS/errors"
	# The samples were taken in bash, but the events are perf's.
	equal "$(total lost_records "$DEBUGFS/programs" program=perf)" "${seen#*=}"
}
