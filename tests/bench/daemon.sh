#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The real producers are measured in a guest. On the host, saved files stand in for the module's.
# shellcheck source-path=SCRIPTDIR
. "${0%/*}/lib.bash"
. "$ROOT/tests/guest/assert.bash"
. "$ROOT/tests/guest/daemon.bash"
. "$ROOT/tests/bench/exporters.bash"

NODE_EXPORTER=$(unpacked prometheus-node-exporter)/bin/prometheus-node-exporter
# In memory, as /run is.
RUN=$(mktemp -d -p /dev/shm)
DIR=$RUN/tracevet
peer=''
trap 'stop_daemon; [ -z "$peer" ] || kill "$peer"; rm -rf "$WORK" "$RUN"' EXIT

# As Prometheus does: one connection, and gzip if the server likes.
scrape() {
	curl --silent --fail --noproxy '*' --compressed "http://127.0.0.1:$1/metrics?[1-$2]" >/dev/null
}

# save_module PROGRAMS: each has three rows.
save_module() {
	local head="format=1 epoch=bench producer=module start=1 time=$EPOCHSECONDS" i name

	mkdir -p "$WORK/debug/tracevet"
	{
		echo "tracevet=programs $head"
		for ((i = 0; i < $1; i++)); do
			for name in aux_records aux_truncated lost_records; do
				echo "domain=perf name=$name pmu=intel_pt program=job$i count=$RANDOM last=1"
			done
		done
		echo "end=programs records=$((3 * $1))"
	} | tee "$WORK/debug/tracevet/errors" >"$WORK/debug/tracevet/programs"
	{
		echo "tracevet=sources $head"
		printf 'source=%s state=active method=ftrace missed=0\n' aux lost_{records,samples} throttle open report
		echo "end=sources records=6"
	} >"$WORK/debug/tracevet/sources"
}

on_host() {
	local programs input before as=()

	[ "$EUID" = 0 ] || as=(--map-current-user --keep-caps)
	WRAPPER=(unshare --mount "${as[@]}" sh -c 'mount --bind "$0" /sys/kernel/debug && exec "$@"' "$WORK/debug")
	start_peer "$NODE_EXPORTER"
	for programs in 100 10; do
		save_module "$programs"
		stop_daemon
		start_ours --producer module
		counts_with module
		input="$programs programs, saved files"
		compare "$input" 1000
		row "errors --prometheus" "$input" "$(ms 100 "tracevet errors --prometheus --from $DIR")" ms
		row "tracevetd, a fresh reading" "$input" \
			"$(ms 100 "ask_daemon $DIR 30" --prepare 'sleep 0.1')" ms
		row "tracevetd, fresh readings back to back" "$input" "$(ms 100 "ask_daemon $DIR 30")" ms
	done

	before=$(rss_mib "$ours")
	scrape "$port" 100000
	row "tracevetd, growth over 100,000 scrapes" "$input" \
		"$(awk "BEGIN { print ($(rss_mib "$ours") - $before) * 1024 }")" KiB

	compare_at_leisure "$input, no new counts" :
	compare_at_leisure "$input, new counts at each reading" save_module "$programs"
	stop_daemon
}

in_guest() {
	vm --kernel 6.12 --timeout 900 --copy "$ROOT/tests/guest" --copy "$ROOT/tests/bench/exporters.bash" \
		--copy "$NODE_EXPORTER" -- "$(declare -f row)"'
		set -e; . guest/assert.bash; . guest/daemon.bash; . exporters.bash; DIR=/run/tracevet
		scrape() {
			for ((n = 0; n < $2; n++)); do
				{ printf "GET /metrics HTTP/1.0\r\n\r\n" >&3 && grep -q "^# TYPE" <<<"$(cat <&3)"; } \
					3<>"/dev/tcp/127.0.0.1/$1" || return
			done
		}
		start_peer ./prometheus-node-exporter
		for producer in bpf module; do
			[ $producer = bpf ] || insmod tracevet.ko
			start_ours
			counts_with $producer
			lose ring >/dev/null
			compare "$producer, emulated" 100
			compare_at_leisure "$producer, emulated, new counts at each reading" lose ring
			stop_daemon
		done'
}

on_host
in_guest
