#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The fixes that neither buffers.bats nor the ordinary guest tests apply. The last ones leave the
# guest changed for good.
load ../guest/guest
load ../guest/doctor
load ../guest/daemon

PMU=/sys/module/testpmu/parameters
# shellcheck disable=SC2034 # for daemon.bash
DIR=/run/tracevet

setup() {
	enter_open_folder
	load_quiet_pmu
}

teardown() {
	stop_perf
	stop_daemon
	restore_limits
	unload_modules
}

# described_with SED_SCRIPT: diagnoses this guest with what cannot be emulated written in.
described_with() {
	output=$(tracevet doctor --save | sed "$1" | tracevet doctor --json --from -) || :
}

counts_loss() {
	run -1 tracevet run -- lose ring
	contains "$output" lost_records
}

@test "hypervisor: sampling works where tracing does not" {
	rmmod testpmu
	doctor 1
	apply_fix intel_pt "bash -c 'for ((i = 0; i < 5000; i++)); do :; done'"
	contains "$(perf report --stats 2>&1)" "SAMPLE events"
}

@test "no_sysfs: mounting it brings the PMU back" {
	output=$(unshare --mount sh -c 'umount -l /sys; tracevet doctor --json') || :
	contains "$output" '"cause_id":"no_sysfs"'
	fix=$(fix_of intel_pt)
	run_under unshare --mount sh -c "umount -l /sys; ${fix#sudo } && exec \"\$@\"" sh
	agrees 0
}

@test "seccomp: the capabilities for the container let perf record under any memory limit" {
	set_perf paranoid 2
	run_under /root/deny_perf 1
	doctor 1
	read -ra caps < <(fix_of permission | grep -oE 'add [A-Z_]+' | cut -c 5- | tr 'A-Z\n' 'a-z '; echo)
	become "${caps[@]}"
	ulimit -S -l 64
	agrees 0
}

@test "busy: root finds the holder that a user cannot see, and ends it" {
	set_perf paranoid 2
	start_perf -C 1
	run_under unshare --mount sh -c 'mount -t proc -o hidepid=2 proc /proc && exec "$@"' sh \
		/usr/bin/setpriv --reuid 65534 --regid 65534 --clear-groups
	doctor 1
	is_refused busy
	output=$(eval "$(fix_of trace | sed 's/^sudo //') --json") || :
	apply_fix trace
	await_perf
	agrees 0
}

@test "shared: ending the recorder lets whole CPUs be traced" {
	start_perf --per-thread
	doctor 0
	is_refused busy -a
	apply_fix sharing
	await_perf
	records -a
}

@test "damaged_trace: the command shows the damage" {
	echo 1 >$PMU/bad_every
	doctor 1
	run -1 apply_fix trace
	contains "$output" pte_bad_opc
}

@test "core_types_differ: the job is traced on one core type" {
	described_with '/^part=core/{s/cpus=0-1/cpus=1/; s/ pt=0/ pt=1/p; s/cpus=1/cpus=0/; s/ecx=0x0/ecx=0x1/}
		/^end=/s/records=6/records=7/'
	apply_fix core_types "perf record -e $EVENT -o data -- true"
	tracevet scan data
}

@test "truncation_ends_trace: the command records and passes, as root and within a user's limits" {
	set_perf paranoid 2
	for who in root nobody; do
		become "$who"
		doctor 0
		fix=$(fix_of truncation)
		rm -f perf.data
		"${AS[@]}" sh -c "${fix//JOB/true}"
	done
}

@test "not_installed: the module that the build leaves is loaded, and counts" {
	mkdir -p build/kmod
	cp /root/tracevet.ko build/kmod
	doctor 0
	fix=$(fix_of module)
	eval "${fix#make module && sudo }"
	counts_loss
}

@test "not_loaded: modprobe loads the module, and it counts" {
	# /lib leads to the read-only /usr, so it is replaced by a folder of links.
	mkdir -p "/lib.new/modules/$(uname -r)/updates"
	ln -s /usr/lib/* /lib.new
	cp /root/tracevet.ko /lib.new/modules/*/updates
	/opt/busybox/rm /lib
	/opt/busybox/mv /lib.new /lib
	depmod
	doctor 0
	contains "$output" '"cause_id":"not_loaded"'
	apply_fix module
	counts_loss
}

@test "modules_disabled: the service that is advised counts with BPF" {
	rmmod testpmu
	echo 1 >/proc/sys/kernel/modules_disabled
	doctor 1
	contains "$output" '"cause_id":"modules_disabled"'
	equal "$(fix_of module)" "sudo systemctl enable --now tracevetd"
	start_daemon
	lose ring
	eventually grep -E 'name=lost_records .* count=[1-9]' "$DIR/errors"
}
