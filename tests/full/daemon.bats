#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
load ../helpers

in_guest() {
	vm --copy "$ROOT/tests/guest" -- 'set -e; DIR=/run/tracevet
		. guest/guest.bash; . guest/daemon.bash
		'"$1"
}

@test "tracevetd never blocks rmmod, though it reads without a pause" {
	in_guest 'insmod tracevet.ko
		start_daemon --producer module
		while refresh_daemon; do :; done &
		for _ in {1..15}; do
			rmmod tracevet
			insmod tracevet.ko
		done
		tracevet report pt ovf 9
		eventually grep -F "name=\"ovf\"} 9" "$DIR/tracevet.prom"'
}

@test "BPF counts the lost records of 10,000 events, read while they open and close" {
	in_guest 'start_daemon --interval 0.05
		for _ in 1 2; do lose ring --redirect --events 100 --processes 100; done >seen
		sum=$(awk -F = "{ sum += \$2 } END { print sum }" seen)
		above "$sum" 10000
		eventually grep "name=lost_records .* count=$sum " "$DIR/errors"
		grep "source=lost_records state=active .*missed=0" "$DIR/sources"'
}

@test "through tracevetd, 20 lossy jobs of 20 fail and the next ones pass, with either producer" {
	in_guest 'for producer in bpf module; do
			[ $producer = bpf ] || load_module
			start_daemon --interval 1
			counts_with $producer
			judges_jobs 20
			stop_daemon
		done'
}

@test "a check gives up on a stopped tracevetd, and goes by no wall clock" {
	in_guest 'load_module
		start_daemon --interval 60
		equal "$(check_job date -s 2001-01-01)" 0
		equal "$(check_job signal_daemon STOP 2>said)" 2
		contains "$(<said)" "no fresh reading in 30 s"
		signal_daemon CONT
		judges_jobs 1'
}

@test "after 100,000 jobs the rows add up, and the newest and a modest user's have their names" {
	vm --kernel 6.12 --append 'mitigations=off no5lvl norandmaps' --timeout 7200 \
		--copy "$ROOT/tests/guest" -- 'set -e; DIR=/run/tracevet
		. guest/guest.bash; . guest/daemon.bash; . guest/owners.bash
		sysctl -q kernel.perf_event_paranoid=2
		load_module
		start_default_daemon --producer bpf
		survives_churn 100000'
}
