# SPDX-License-Identifier: GPL-2.0-only OR MIT
# For the kasan guest. The kernel's reports fail the run by themselves; this adds leaks, lockdep
# giving up, and totals that fall.
set -eu
# shellcheck source=tests/guest/guest.bash
. guest/guest.bash
# shellcheck source=tests/guest/owners.bash
. guest/owners.bash

check_kernel() {
	unload_modules
	# An object counts as leaked once it is five seconds old and has been seen twice.
	sleep 6
	echo scan >/sys/kernel/debug/kmemleak
	echo scan >/sys/kernel/debug/kmemleak
	equal "$(head -c 8000 /sys/kernel/debug/kmemleak)" ''
	grep -q 'debug_locks: *1' /proc/lockdep_stats || fail 'lockdep has reported, or given up'
}

fail_allocations() {
	echo N >/sys/kernel/debug/failslab/ignore-gfp-wait
	echo 0 >/sys/kernel/debug/failslab/verbose
	# Only allocations below the module's init function; the loader makes hundreds before it.
	awk '$3 == "do_one_initcall" { print "0x" $1; getline; print "0x" $1; exit }' /proc/kallsyms >range
	head -n 1 range >/sys/kernel/debug/failslab/require-start
	tail -n 1 range >/sys/kernel/debug/failslab/require-end
	# vmalloc() logs its failures with a backtrace, at the level of a warning.
	dmesg -n 4
	failing_load
	dmesg -n 5
	check_kernel
}

# Starting sleep(1) would take longer than most of these pauses.
pause() {
	read -r -t "$1" <>silence || :
}

await_module() {
	until [ -e "$DEBUGFS/sources" ] || [ -e stop ]; do pause 0.2; done
}

# Runs a function over and over, out of step with the others. It may fail: CPUs and the module come
# and go under it.
keep() {
	until [ -e stop ]; do
		if "$1" >/dev/null 2>&1; then echo "$1" >>rounds; fi
		pause $((2 + RANDOM % 8))
	done &
}

record() {
	lose ring --inherit --redirect --events 4
	lose open --events 3
}

trace() {
	lose aux
	record stall : :
}

kill_recorder() {
	lose ring --events 20 --during 'kill -9 $PPID' || [ $? = 137 ]
}

watch_job() {
	await_module
	tracevet run -- tracevet run -- lose ring --redirect --events 2 || [ $? = 1 ]
}

# The recorder outlives its cgroup.
watch_cgroup() {
	await_module
	mkdir -p /sys/fs/cgroup/pod/c
	tracevet run --cgroup /pod -- sh -c 'echo $$ >/sys/fs/cgroup/pod/c/cgroup.procs
		exec lose ring --during "echo \$PPID >/sys/fs/cgroup/cgroup.procs
			echo \$\$ >/sys/fs/cgroup/cgroup.procs; rmdir /sys/fs/cgroup/pod/c"' || [ $? = 1 ]
}

watch_ringbufs() {
	await_module
	tracevet run -- drop timer || [ $? = 1 ]
}

hotplug() {
	echo 0 >/sys/devices/system/cpu/cpu1/online
	pause 0.2
	echo 1 >/sys/devices/system/cpu/cpu1/online
}

report() {
	await_module
	awk 'BEGIN { for (i = 0; i < 20; i++) { print "cuda", i + 1, 2, "p" int(rand() * 400); fflush() } }' >/dev/tracevet
}

read_files() {
	await_module
	cat "$DEBUGFS"/{cpus,programs,users,cgroups,recorders,sources}
}

# Prints each total that fell within its epoch, then how many readings it compared.
watch_totals() {
	until [ -e stop ]; do
		await_module
		cat "$DEBUGFS/errors"{,} 2>/dev/null || :
		pause 0.3
	done | awk '
		/^tracevet=/ { epoch = $3; readings++ }
		/^domain=/ {
			row = $0
			sub(/ count=.*/, "", row)
			sub(/.* count=/, "")
			if ($1 < last[epoch, row] + 0)
				print "fell:", epoch, row, last[epoch, row], $1
			last[epoch, row] = $1 + 0
		}
		END { print "readings=" readings }'
}

# stress SECONDS RELOADS: goes on until it has had both.
stress() {
	local reloads=0 workload
	local workloads=(record trace kill_recorder watch_job watch_cgroup watch_ringbufs hotplug report read_files)

	mkfifo silence
	load_test_pmu nmi=1 partial_every=3 period_us=5000
	for workload in "${workloads[@]}"; do keep "$workload"; done
	watch_totals >totals &
	renice -n -10 -p $$ >/dev/null
	for ((SECONDS = 0; SECONDS < $1 || reloads < $2; reloads++)); do
		# Every other table is so small that events find it full, and are tried again.
		load_module max_events=$((reloads % 2 * 16))
		pause 0.7
		# A job or a reporter holds the module for a moment.
		until rmmod tracevet 2>/dev/null; do pause 0.3; done
		((reloads % 20)) || echo "reload $reloads at $SECONDS s" >&2
	done
	touch stop
	wait
	echo "seconds=$SECONDS reloads=$reloads"
	for workload in "${workloads[@]}"; do
		echo "$workload=$(grep -cx "$workload" rounds)"
		grep -qx "$workload" rounds
	done
	cat totals
	lacks "$(<totals)" fell
	check_kernel
}

# fill_tables JOBS: the module stays, so that its tables fill and are reclaimed under their readers.
fill_tables() {
	local workload workloads=(trace watch_cgroup watch_ringbufs report read_files)

	mkfifo silence
	load_test_pmu nmi=1 period_us=5000
	load_module
	for workload in "${workloads[@]}"; do keep "$workload"; done
	watch_totals >totals &
	renice -n -10 -p $$ >/dev/null
	churn "$1"
	touch stop
	wait
	for workload in "${workloads[@]}"; do grep -qx "$workload" rounds; done
	adds_up "$DEBUGFS"
	above "$(total lost_records "$DEBUGFS/recorders" program=other)" 0
	cat totals
	lacks "$(<totals)" fell
	check_kernel
}
