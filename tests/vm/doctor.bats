#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
load ../helpers

# failures N: NAME:CAUSE:CPUS for each failed check in the Nth line of $output
failures() {
	jq -j '.checks[] | select(.ok | not) | "\(.name):\(.cause_id):\(.cpus // "") "' <<<"${lines[$1]}"
}

@test "doctor traces each core type, and knows a silent Broadwell and lockdown" {
	run -0 --separate-stderr vm --cpu Broadwell --smp 1,maxcpus=2,sockets=2 --qemu -device \
		--qemu Broadwell-x86_64-cpu,socket-id=1,core-id=0,thread-id=0,model=151,stepping=2 -- '
		insmod testpmu.ko name=arm_spe_0; tracevet doctor --json; rmmod testpmu
		insmod testpmu.ko silent=1
		echo integrity >/sys/kernel/security/lockdown
		tracevet doctor --json; insmod tracevet.ko || echo refused'
	equal "$(jq -c '[.can_trace, (.checks[] | select(.pmu and .ok) | .cpus)]' <<<"${lines[0]}")" \
		'[true,"0","1"]'
	equal "$(failures 1)" "trace:vmx:0 trace:hypervisor:1 module:lockdown: "
	equal "${lines[2]}" refused
}

@test "doctor finds page table isolation on Arm" {
	run -1 --separate-stderr vm --arch arm64 --cpu neoverse-n1 --append kpti=1 -- \
		'tracevet doctor --json'
	contains "$(failures 0)" "arm_spe:hypervisor: kpti:kpti: "
}
