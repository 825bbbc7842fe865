#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
load guest

@test "doctor: an emulated guest cannot trace, and its hypervisor is named" {
	run -1 tracevet doctor --json
	contains "$output" '"hypervisor":"QEMU'
	contains "$output" '"cause_id":"hypervisor","blocking":true'
	contains "$output" '"name":"permission","ok":true'
	lacks "$output" '"registers":[]'
}
