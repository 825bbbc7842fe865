# SPDX-License-Identifier: GPL-2.0-only OR MIT
load guest

CPU1=/sys/devices/system/cpu/cpu1/online
CGROUP=/tmp/cpu-cgroup

teardown() {
	[ "$(<$CPU1)" = 1 ] || echo 1 >$CPU1
	if [ -d $CGROUP ]; then
		rmdir $CGROUP/one
		echo -cpuset >$CGROUP/cgroup.subtree_control
		umount $CGROUP
		rmdir $CGROUP
	fi
	unload_modules
}

@test "cpu: the module, a plain user and the kernel's cpuinfo give one identity" {
	load_module
	{
		tracevet cpu --json
		as_nobody tracevet cpu --json
		tracevet cpu --json --from /proc/cpuinfo
	} >/tmp/cpu.json
	# Only the kernel sees Arm's trace features, and cpuinfo has no hypervisor or core type.
	jq -se 'map(.source) == ["module", "live", "cpuinfo"] and (map(.core_types) |
		(.[0] | length == 1 and .[0].cpus == "0-1" and .[0].name != null) and
		(.[0][0] | .arch != "arm" or has("spe")) and
		(.[0] | map(del(.spe, .trbe, .trace_unit))) == .[1] and
		(.[1:] | map(map(del(.hypervisor, .core_type))) | .[0] == .[1]))' /tmp/cpu.json ||
		fail "$(</tmp/cpu.json)"
}

@test "cpu: an offline CPU is not described, and is read when it comes online" {
	echo 0 >$CPU1
	local live module
	live=$(tracevet cpu --json)
	load_module
	module=$(tracevet cpu --json)
	for output in "$live" "$module"; do
		contains "$output" '"cpus":"0","count":1'
		contains "$output" '"offline":"1","unread":""'
	done

	echo 1 >$CPU1
	contains "$(tracevet cpu --json)" '"source":"module","core_types":[{"cpus":"0-1"'
	echo 0 >$CPU1
	contains "$(<"$DEBUGFS/cpus")" $'\ncpu=1 state=offline\nend=cpus records=2'
}

@test "cpu: a CPU outside the cpuset is not described" {
	mkdir $CGROUP
	mount -t cgroup2 none $CGROUP
	echo +cpuset >$CGROUP/cgroup.subtree_control
	mkdir $CGROUP/one
	echo 1 >$CGROUP/one/cpuset.cpus
	output=$(echo 0 >$CGROUP/one/cgroup.procs && exec tracevet cpu --json)
	contains "$output" '"cpus":"1","count":1'
	contains "$output" '"offline":"","unread":"0"'
}
